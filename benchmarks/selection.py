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

import pyarrow.parquet

from tests.support.commands import seagent_json, write_jsonl
from tests.support.repos import Repo
from tests.support.tasks import row


def cpu_seconds(dataset: Path, ids: list[str]) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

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
        files = write_jsonl(folder / "five.jsonl", five), write_jsonl(folder / "many.jsonl", many)
        print("| File | MB | First run, CPU s | Second | Against five | Stored, MB | Files |")
        print("| --- " * 7 + "|")
        least = 0.0
        time.sleep(2)  # a file that is newer than that is always read
        for file in (*files, folder / "many.parquet"):
            os.environ["SEAGENT_HOME"] = str(home := folder / f"home-{file.name}")
            first = cpu_seconds(file, ids := [each["instance_id"] for each in five])
            stored = [path.stat().st_size for path in home.rglob("*") if path.is_file()]
            second = min(cpu_seconds(file, ids) for _ in range(3))
            least = least or second
            print(
                f"| {file.name} | {file.stat().st_size / 1e6:.1f} | {first:.1f} | {second:.1f} "
                f"| {second / least:.2f} | {sum(stored) / 1e6:.2f} | {len(stored)} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    main(**vars(parser.parse_args()))
