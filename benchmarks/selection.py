"""What it costs to run five rows of a large dataset, beside a file of only those five.

usage: python -m benchmarks.selection DATASET.parquet [--rows 50000]

The rows are the dataset's, repeated under new ids. The five have tests of one line of shell, so
that seagent's own cost shows.
"""

import argparse
import os
import resource
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pyarrow.parquet

from tests.support.commands import seagent_json, write_jsonl
from tests.support.repos import Repo
from tests.support.tasks import row

ROUNDS = 9


def home_of(dataset: Path) -> Path:
    return dataset.with_name(f"home-{dataset.name}")


def cpu_seconds(dataset: Path, ids: list[str]) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    os.environ["SEAGENT_HOME"] = str(home_of(dataset))
    began = spent()
    options = "--predictions=gold", "--sandbox=local", f"--instance={','.join(ids)}"
    assert seagent_json("run", "--dataset", dataset, *options)["resolved"] == len(ids)
    return spent() - began


def main(dataset: Path, rows: int) -> None:
    published = pyarrow.parquet.read_table(dataset).to_pylist()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (repo := Repo(folder / "repo")).commit({"a": ""})
        many = [
            r | {"instance_id": f"row-{n}"} for n, r in enumerate(islice(cycle(published), rows))
        ]
        five = []
        for at in range(rows // 10, rows, rows // 5):
            own = row(
                many[at]["instance_id"], repo.path, FAIL_TO_PASS='["test_fix"]', PASS_TO_PASS="[]"
            )
            many[at] |= own
            five.append(many[at])
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(many), folder / "many.parquet")
        files = [
            write_jsonl(folder / "five.jsonl", five),
            write_jsonl(folder / "many.jsonl", many),
            folder / "many.parquet",
        ]
        time.sleep(2)  # a file that is newer than that is always read
        compare(files, [each["instance_id"] for each in five])


def compare(files: list[Path], ids: list[str]) -> None:
    firsts = [cpu_seconds(file, ids) for file in files]
    sizes = [[p.stat().st_size for p in home_of(file).rglob("*") if p.is_file()] for file in files]
    # The files take turns, so that a slow spell of the machine falls on them all.
    rounds = [[cpu_seconds(file, ids) for file in files] for _ in range(ROUNDS)]
    laters = list(map(median, zip(*rounds, strict=True)))
    print("| File | MB | First run, CPU s | Later | Against five | Stored, MB | Files |")
    print("| --- " * 7 + "|")
    for file, first, later, stored in zip(files, firsts, laters, sizes, strict=True):
        print(
            f"| {file.name} | {file.stat().st_size / 1e6:.1f} | {first:.1f} | {later:.1f} "
            f"| {later / laters[0]:.2f} | {sum(stored) / 1e6:.2f} | {len(stored)} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    main(**vars(parser.parse_args()))
