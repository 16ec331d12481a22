"""Datasets and predictions, as people really save them."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.core.errors import InvalidInputError
from seagent.families.registry import read_instances
from seagent.formats.predictions import read_predictions
from seagent.formats.rows import read_rows
from tests.support.tasks import row

SHAPES = {
    "jsonl": lambda rows: "".join(f"{json.dumps(r, ensure_ascii=False)}\n" for r in rows),
    "blank lines": lambda rows: "\n \n".join(["", *map(json.dumps, rows), ""]),
    "list": json.dumps,
    "indented list": lambda rows: json.dumps(rows, indent=2),
    "a row a line": lambda rows: "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]",
    "by id": lambda rows: json.dumps({r["instance_id"]: r for r in rows}),
    "indented by id": lambda rows: json.dumps({r["instance_id"]: r for r in rows}, indent=1),
    "capitals": lambda rows: json.dumps([{k.upper(): v for k, v in r.items()} for r in rows]),
}


def rows_of(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, "in.json"))


def prediction(instance_id, patch="p", model="m"):
    return {"instance_id": instance_id, "model_patch": patch, "model_name_or_path": model}


@given(
    patches=st.lists(st.none() | st.text(), min_size=1, max_size=3),
    shape=st.sampled_from(list(SHAPES)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_every_way_of_saving_keeps_each_patch_byte_for_byte(patches, shape, encoding, line_end):
    rows = [prediction(f"id-{n}", patch) | {"cost": {"usd": 1}} for n, patch in enumerate(patches)]
    content = SHAPES[shape](rows).replace("\n", line_end).encode(encoding)
    found = read_predictions(rows_of(content))
    assert found.patches == {f"id-{n}": (patch or "").encode() for n, patch in enumerate(patches)}
    assert found.model == "m"


@given(st.binary(max_size=40) | st.text('{}[]":,\n\\ a1', max_size=40))
def test_no_file_crashes_the_readers(content):
    for reader in (read_predictions, lambda rows: list(read_instances(rows))):
        with suppress(InvalidInputError):
            assert reader(rows_of(content)) is not None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"instance_id": "a", "model_patch": "x"}\n\n{"instance_id": "b", "mo', "line 3.*cut off"),
        ('{"instance_id": "a",\n{"instance_id": "b", "model_patch": ""}', "line 1"),
        ('[\n{"instance_id": "a"},\n{"instance_id" "b"}]', "line 3, column 16"),
        (b'{"instance_id": "a", "model_patch": ""}\n{"a": "\xe9"}', "line 2: not UTF-8"),
        ('{"instance_id": "a", "model_patch": ""}\n[1]', "line 2: expected an object"),
        ('[{"model_patch": ""}]', "item 1: instance_id is missing"),
        ('{"instance_id": "a", "patch": "x"}', "line 1: model_patch is missing"),
        ('{"a": {"model_patch": 5}}', "key 'a': model_patch must be text, not a number"),
        ("[" * 100_000, "nested too deeply"),
        (b"PAR1 and no more", "broken parquet"),
        (json.dumps([prediction("a"), prediction("b", model="n")]), "item 2.*one model"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_file_is_named_with_its_place(content, message):
    with pytest.raises(InvalidInputError, match=f"^in.json.*{message}"):
        read_predictions(rows_of(content))


def test_the_last_of_repeated_predictions_counts_and_is_reported():
    found = read_predictions(rows_of(json.dumps([prediction("a", "1"), prediction("a", "2")])))
    assert found.patches == {"a": b"2"}
    assert "more than once: a" in found.warnings[0]


def test_parquet_and_test_lists_as_strings_give_the_same_instances(tmp_path):
    rows = [row("a", PASS_TO_PASS=["kept"]), row("b", PASS_TO_PASS=["kept"])]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "d")
    strings = [r | {"FAIL_TO_PASS": '["test_fix"]', "PASS_TO_PASS": '["kept"]'} for r in rows]
    instances = list(read_instances(read_rows(tmp_path / "d", "d")))
    assert instances == list(read_instances(rows_of(json.dumps(strings))))
    assert instances[1].task.pass_to_pass == ["kept"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"instance_id": "a"}, "a is there twice; see in.json, item 1"),
        ({"repo": 1}, "repo must be text"),
        ({"repo": "HTTPS://me:hunter2@git.test/a"}, "repo holds a login"),
        ({"PASS_TO_PASS": None}, "PASS_TO_PASS is missing"),
        ({"FAIL_TO_PASS": "test_fix"}, "FAIL_TO_PASS is text that does not hold JSON"),
        ({"FAIL_TO_PASS": [1]}, "list of test names"),
        ({"eval_type": "other"}, "eval_type must be"),
        ({"FAIL_TO_PASS": "['a' 'b' ... 'z']"}, "FAIL_TO_PASS is a list that NumPy cut short"),
    ],
)
def test_a_bad_row_is_refused(change, message):
    with pytest.raises(InvalidInputError, match=f"item 2: .*{message}"):
        list(read_instances(rows_of(json.dumps([row("a"), row("b") | change]))))


def test_a_repeated_key_is_reported_like_a_repeated_line():
    found = read_predictions(rows_of('{"a": {"model_patch": "1"}, "a": {"model_patch": "2"}}'))
    assert (found.patches, "more than once: a" in found.warnings[0]) == ({"a": b"2"}, True)
