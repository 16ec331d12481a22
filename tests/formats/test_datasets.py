"""Datasets as people have them, and the choice of rows from them."""

import csv
import gzip
import json
import lzma
import os
import shutil
from unittest.mock import AsyncMock

import numpy as np
import pyarrow.ipc
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.client import datasets
from seagent.client.datasets import Uploads
from seagent.client.options import run_spec
from seagent.core.errors import InvalidInputError, SeagentError, our_errors
from seagent.core.settings import load_settings
from seagent.evaluation.inputs import Inputs
from seagent.evaluation.selection import select
from seagent.formats.lists import names_in
from seagent.store import Store
from tests.support.commands import write_jsonl
from tests.support.tasks import row

NAMES = ['a.py::b[it\'s, "q"]', "c d"]
ROWS = [row(f"p__q-{n}", PASS_TO_PASS=NAMES, test_patch="a\r\nb\n") for n in range(30)]


@pytest.fixture
def load(stubs):
    async def selected(path, **options):
        source = run_spec(options).dataset
        with our_errors():
            await Uploads().complete(stubs.evaluation, source, str(path))
        dataset = await Inputs(Store(load_settings()), (), stubs.snapshot).dataset(source)
        entries = select(dataset, source, None).entries
        return dataset, {entry.instance_id: entry.instance for entry in entries}

    return selected


def write_csv(path, as_text, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.writer(file, **dialect)
        writer.writerow(["", *ROWS[0]])
        for number, each in enumerate(ROWS):
            writer.writerow(
                [number, *(as_text(v) if isinstance(v, list) else v for v in each.values())]
            )


def save_to_disk(folder, rows):
    folder.mkdir(parents=True)
    table = pyarrow.Table.from_pylist(rows)
    with pyarrow.ipc.new_stream(folder / "data-00000-of-00001.arrow", table.schema) as writer:
        writer.write_table(table)
    for name in ("state.json", "dataset_info.json", "../dataset_dict.json"):
        (folder / name).write_text("{}")


async def test_every_form_gives_the_same_instances(load, tmp_path, monkeypatch):
    plain = write_jsonl(tmp_path / "plain.jsonl", ROWS)
    (forms := tmp_path / "forms").mkdir()
    (forms / "a.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    (forms / "b.xz").write_bytes(lzma.compress(plain.read_bytes()))
    write_csv(forms / "python.csv", repr)
    write_csv(forms / "numpy.csv", lambda names: str(np.array(names, object)), delimiter=";")
    write_csv(forms / "excel.txt", json.dumps, "utf-16", delimiter="\t")
    columns = {name: {str(n): each[name] for n, each in enumerate(ROWS)} for name in ROWS[0]}
    (forms / "pandas.json").write_text(json.dumps(columns))
    split = {"columns": [*ROWS[0]], "index": [], "data": [[*each.values()] for each in ROWS]}
    (forms / "split.json").write_text(json.dumps(split))
    save_to_disk(forms / "saved/test", ROWS)
    save_to_disk(forms / "saved/train", [row("other")])
    (forms / "shards/data").mkdir(parents=True)
    for number, rows in enumerate((ROWS[:7], ROWS[7:])):
        file = forms / f"shards/data/train-0000{number}.parquet"
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    shutil.make_archive(forms / "zipped", "zip", forms / "shards")
    monkeypatch.chdir(tmp_path)  # so that each name also looks like a Hugging Face id
    whole, some = (await load(plain))[1], (await load(plain, sample=3))[1]
    for name in sorted(f"forms/{path.name}" for path in forms.iterdir()):
        assert ((await load(name))[1], (await load(name, sample=3))[1]) == (whole, some), name
    assert [*(await load("forms/saved", split="train"))[1]] == ["other"]
    with pytest.raises(
        InvalidInputError, match=r"no files of the split 'dev'\. Pass --split train or"
    ):
        await load("forms/saved", split="dev")


async def test_a_csv_file_with_a_title_is_told_where_its_header_belongs(load, tmp_path):
    write_csv(file := tmp_path / "titled.csv", repr)
    file.write_bytes(b"Our tasks\r\n" + file.read_bytes())
    with pytest.raises(SeagentError, match="its first line must be the header"):
        await load(file)


async def test_a_large_file_is_read_again_only_when_something_changed(load, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_LARGE_BYTES", 0)
    monkeypatch.setattr(datasets, "_SETTLED_SECONDS", -1)
    monkeypatch.setattr(datasets, "upload", sent := AsyncMock(wraps=datasets.upload))
    file = write_jsonl(tmp_path / "d.jsonl", ROWS)
    first = await load(file, sample=2)
    assert (await load(file, sample=2), sent.call_count) == (first, 1)
    assert (len((await load(file, sample=3))[1]), sent.call_count) == (3, 2)
    shutil.rmtree(load_settings().home / "store/content")
    assert (await load(file, sample=2), sent.call_count) == (first, 3)
    times = file.stat()
    file.write_bytes(file.read_bytes().replace(b"c d", b"c e"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (await load(file, sample=2))[1] != first[1]


async def test_rows_are_selected_and_only_those_are_read_and_stored(load, tmp_path):
    file = write_jsonl(
        tmp_path / "d.jsonl", [*ROWS, row("broken", FAIL_TO_PASS=5), row("p__q-9,c*")]
    )
    (ids := tmp_path / "ids.txt").write_bytes(
        b"\xef\xbb\xbf# mine\r\np__q-3\r\n\r\n p__q-4 # hard\r\n"
    )
    dataset, found = await load(
        file, instance=["p__q-1, p__q-2", "*-2?", "p__q-9,c*"], instance_file=ids
    )
    assert set(found) == {"p__q-9,c*", *(f"p__q-{n}" for n in (1, 2, 3, 4, *range(20, 30)))}
    assert (len(dataset.entries), len(dataset.other_ids)) == (16, 16)
    five, nine, other = [
        await load(file, instance="p*", sample=size, seed=seed)
        for size, seed in ((5, 0), (9, 0), (5, 1))
    ]
    assert (len(five[0].entries), set(five[1]) < set(nine[1]), five[1] != other[1]) == (
        5,
        True,
        True,
    )
    write_jsonl(file, [each | {"created_at": f"{2000 + n}-01-01"} for n, each in enumerate(ROWS)])
    assert set((await load(file, since="2027-01-01", sample=2))[1]) < {
        "p__q-27",
        "p__q-28",
        "p__q-29",
    }
    assert (await load(file, sample=1))[0].revision == (await load(file))[0].revision
    write_jsonl(file, [*ROWS, row("broken", FAIL_TO_PASS=5)])
    for wanted, message in {
        "b*": "line 31: FAIL_TO_PASS",
        "x*": r"no instance x\*",
        "P__q-1": "nearest",
    }.items():
        with pytest.raises(SeagentError, match=message):
            await load(file, instance=wanted)


@given(st.lists(st.text(), max_size=5))
def test_a_list_reads_back_as_python_and_numpy_write_it(names):
    written = repr(names), json.dumps(names), repr(tuple(names)), str(np.array(names, object))
    assert [names_in(text) for text in written] == [names] * 4


@pytest.mark.parametrize("text", ["['a', b]", "['a'] + ['b']", "a, b", "['a", ""])
def test_what_is_no_list_is_never_read_as_a_shorter_one(text):
    with pytest.raises(ValueError, match="does not hold JSON"):
        names_in(text)
