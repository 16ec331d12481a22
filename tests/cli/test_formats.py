"""Exporting, regrading, validating, and the classic harness's command and function."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import seagent as api
from tests.support.commands import ROOT, outcomes, read_jsonl, seagent, seagent_json, write_jsonl
from tests.support.repos import new_file_patch
from tests.support.tasks import FIX, row

LOCAL = ("--sandbox", "local")
WRONG = new_file_patch("other", "x")
PIP = "bash -c 'echo error: metadata-generation-failed' pip install ."
ADD_TESTS = f"git apply -v - <<'EOF'\n{WRONG}EOF"
# For each outcome, what the script does first, and the patch.
FAULTS = {
    "resolved": ("", FIX),
    "unresolved": ("", WRONG),
    "no_generation": ("", None),
    "no_apply": ("", "=1+1"),
    "install_fail": (PIP, WRONG),
    "reset_failed": (ADD_TESTS, WRONG),
    "test_errored": ("exit 1", FIX),
    "test_timeout": ("trap 'sleep 60' EXIT", FIX),
}


def predictions_of(patches, model="m"):
    return [
        {"instance_id": n, "model_name_or_path": model, "model_patch": p}
        for n, p in patches.items()
    ]


def classic_command(*arguments, cwd):
    command = [sys.executable, "-m", "seagent.run_evaluation", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_every_outcome_survives_every_format(repo, tmp_path):
    rows = [row(name, before=before) for name, (before, _) in FAULTS.items()]
    dataset = write_jsonl(tmp_path / "d.jsonl", [*rows, row("unpredicted")])
    patches = {name: patch for name, (_, patch) in FAULTS.items()}
    predictions = write_jsonl(tmp_path / "p.jsonl", predictions_of(patches, "team/m"))
    inputs = "--dataset", dataset, "--predictions", predictions
    report = seagent_json("run", *inputs, *LOCAL, "--timeout=3", "--run-id=r")
    assert outcomes(report) == {name: name for name in FAULTS} | {"unpredicted": "no_generation"}
    assert {over: rate["of"] for over, rate in report["rates"].items()} == {
        "dataset": 9,
        "predictions": 8,
    }
    ran = sorted(FAULTS.keys() - {"no_generation"})
    expected = {key: [key] for key in FAULTS if key != "unresolved"} | {
        "generated": ran,
        "with_logs": ran,
        "applied": ["resolved", "unresolved"],
    }
    assert report["classic"] == json.loads(seagent("report", "r", "--classic").stdout) == expected

    out = tmp_path / "out"
    seagent("export", "r", out)
    assert json.loads((out / "classic/results.json").read_text()) == expected
    read_back = api.get_model_report("team/m", out / "all_preds.jsonl", dataset, out / "classic")
    assert read_back == expected
    for logs in ("classic", "logs/run_evaluation/r/team__m"):
        regraded = seagent_json("regrade", "--dataset", dataset, out / logs)
        assert outcomes(regraded) == {name: name for name in ran}
        assert all(Path(instance["log"]).is_relative_to(out) for instance in regraded["instances"])
    official = json.loads((out / "team__m.r.json").read_text())
    assert (official["resolved_ids"], official["incomplete_ids"]) == (["resolved"], ["unpredicted"])
    assert {
        p["instance_id"]: p["model_patch"] or None for p in read_jsonl(out / "all_preds.jsonl")
    } == patches


def test_names_cannot_lead_out_of_the_export_or_become_formulas(repo, tmp_path):
    names = ["../../../../../escape", "..", "=cmd()"]
    dataset = write_jsonl(tmp_path / "d.jsonl", map(row, names))
    predictions = write_jsonl(tmp_path / "p.jsonl", predictions_of(dict.fromkeys(names, FIX), ".."))
    seagent("run", "--dataset", dataset, "--predictions", predictions, *LOCAL, "--run-id=r")
    out = tmp_path / "a/b/c/out"
    seagent("export", "r", out)
    written = [path for path in (tmp_path / "a").rglob("*") if path.is_file()]
    assert all(path.is_relative_to(out) for path in written)
    assert len(list(out.glob("logs/run_evaluation/r/*/*/report.json"))) == 3
    assert len(list(out.glob("classic/*.eval.log"))) == 3
    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        assert "'=cmd()" in {line["instance_id"] for line in csv.DictReader(file)}


def test_regrading_keeps_several_logs_of_an_instance_apart(tmp_path):
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a")])
    for name, text in {
        "1/a.log": "PASSED test_fix",
        "2/a.log": "FAILED test_fix",
        "z.log": "",
    }.items():
        (tmp_path / "logs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "logs" / name).write_text(text)
    report = seagent_json("regrade", "--dataset", dataset, tmp_path / "logs", "--run-id=r")
    found = [(i["outcome"], i["strict_resolved"]) for i in report["instances"]]
    assert found == [("resolved", None), ("unresolved", False)]
    assert ["z.log" in report["warnings"][0], "Several logs" in report["warnings"][1]] == [
        True,
        True,
    ]
    assert seagent_json("report", "r") == report
    assert "only CSV" in seagent("export", "r", tmp_path / "out", status=2).stderr
    (tmp_path / "empty").mkdir()
    assert (
        "holds no log"
        in seagent("regrade", "--dataset", dataset, tmp_path / "empty", status=2).stderr
    )


def test_a_regraded_run_is_rated_over_the_dataset_and_exports_its_verdicts(tmp_path):
    dataset = write_jsonl(tmp_path / "d.jsonl", map(row, "abcd"))
    (tmp_path / "logs/b").mkdir(parents=True)
    (tmp_path / "logs/a.log").write_text("PASSED test_fix", encoding="utf-16")
    (tmp_path / "logs/b/run_instance.log").write_text("Error creating container")
    report = seagent_json("regrade", "--dataset", dataset, tmp_path / "logs", "--run-id=r")
    assert outcomes(report) == {"a": "resolved", "b": "infra_error"}
    assert report["rates"]["dataset"]["rate"] == 0.25
    seagent("export", "r", out := tmp_path / "out")
    assert json.loads((out / "logs/run_evaluation/r/None/a/report.json").read_text())["a"][
        "resolved"
    ]
    assert api.get_model_report("None", out / "all_preds.jsonl", dataset, out / "classic")[
        "resolved"
    ] == ["a"]
    with pytest.warns(UserWarning, match="no log of this model"):
        api.get_model_report("typo", out / "all_preds.jsonl", dataset, out / "classic")


def test_validate(repo, tmp_path):
    every_third = f"echo >>{tmp_path}/n; [ $(wc -l <{tmp_path}/n) = 3 ] && rm fixed"
    rows = [
        row("valid"),
        row("broken", patch=WRONG),
        row("trivial", before="touch fixed"),
        row("flaky", before=every_third),
    ]
    dataset = write_jsonl(tmp_path / "d.jsonl", rows)
    command = "validate", "--dataset", dataset, *LOCAL
    said = seagent(*command, "--repeat=2", "--fail-on-invalid", "--json", status=1)
    found = json.loads(said.stdout)
    assert [found[name] for name in ("valid", "broken", "trivial", "flaky")] == [
        [r["instance_id"]] for r in rows
    ]
    assert len(set(found["runs"])) == 4
    assert said.stderr.partition("error: ")[2].splitlines() == [
        "--fail-on-invalid: 3 instances failed",
        "  broken is broken: gold is unresolved. failed: test_fix",
        "  flaky is flaky: of 2 rounds, gold resolved 1 and no patch 0. failed: test_fix",
        "  trivial is trivial: it is resolved with no patch",
    ]
    seagent(*command, "--instance=valid", "--fail-on-invalid")
    seagent(*command, "--instance=trivial")


def test_the_example_script_uses_the_classic_flags(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    inputs = demo / "predictions.jsonl", "bundled-examples", demo / "tasks.jsonl", tmp_path / "logs"
    command = ["bash", ROOT / "examples/run_evaluation.sh", *inputs]
    assert "no_apply: 1\napplied: 2\n" in subprocess.check_output(command, text=True)
    kept, redone = (tmp_path / f"logs/plainwords-{n}.bundled-examples.eval.log" for n in (1, 2))
    kept.write_text(kept.read_text() + "untouched")
    redone.unlink()
    shown = subprocess.check_output(command, text=True)
    assert ("applied: 2\n" in shown, "%" in shown) == (True, False)
    assert kept.read_text().endswith("untouched")


def test_an_official_run_id_used_again_never_gives_the_old_verdict(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a"), row("b")])
    flags = (
        "--dataset_name",
        dataset,
        "-p",
        "p.jsonl",
        "--run_id=x",
        "--max_workers=1",
        "--instance_ids",
        "a",
    )
    for patch, resolved in ((FIX, ["a"]), ("prose", [])):
        write_jsonl(tmp_path / "p.jsonl", predictions_of({"a": patch, "b": FIX}))
        classic_command(*flags, "--log_dir=old", "--log_suffix=s", cwd=tmp_path)
        assert json.loads((tmp_path / "m.x.json").read_text())["resolved_ids"] == resolved
        assert (tmp_path / "logs/run_evaluation/x/m/a/report.json").exists() == bool(resolved)
    assert [path.name for path in (tmp_path / "old").iterdir()] == ["a.m.s.eval.log"]


def test_the_function_names_a_bad_input(tmp_path):
    with pytest.raises(api.SeagentError, match="there is no file"):
        api.get_model_report("m", tmp_path / "absent.json", "lite", tmp_path)
