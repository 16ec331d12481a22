"""A benchmark of three issues that needs no key, no Docker and no download.

usage: python run.py [--build-only] FOLDER

It turns project/ into a git repository and tasks/ into a dataset, both in FOLDER. Without
--build-only, it then runs the seagent that is installed beside this Python on them.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TASKS = sorted(path for path in (HERE / "tasks").iterdir() if path.is_dir())

# The shape of a SWE-bench script: reset the tests, add the new ones, run them between markers.
EVAL_SCRIPT = """\
#!/bin/bash
set -uxo pipefail
cd /testbed
git checkout {commit} tests/test_plainwords.py
git apply -v - <<'EOF_TESTS'
{test_patch}
EOF_TESTS
: '>>>>> Start Test Output'
python3 -m unittest -v tests.test_plainwords
: '>>>>> End Test Output'
"""


def git(repo: Path, *arguments: str | Path) -> str:
    """Run git, in a way that gives the same hashes on every machine."""
    who = {"NAME": "seagent", "EMAIL": "demo@seagent.invalid", "DATE": "2025-01-01T00:00:00Z"}
    environment = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
    environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *arguments], cwd=repo, env=environment, text=True)


def commit(repo: Path, message: str) -> str:
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", f"--message={message}")
    return git(repo, "rev-parse", "HEAD").strip()


def build_repository(repo: Path) -> str:
    shutil.rmtree(repo, ignore_errors=True)
    ignored = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(HERE / "project", repo, ignore=ignored, copy_function=shutil.copyfile)
    git(repo, "init", "--quiet", "--initial-branch=main")
    return commit(repo, "plainwords")


def build_history(repo: Path) -> None:
    """Make a repository in which each task has been fixed, by a commit with its tests."""
    build_repository(repo)
    shutil.copyfile(HERE / "run_tests.py", repo / "run_tests.py")
    commit(repo, "Add a test runner")
    for task in TASKS:
        git(repo, "apply", task / "gold.patch", task / "tests.patch")
        commit(repo, (task / "issue.md").read_text())


def predictions(model: str, file: str) -> list[dict[str, str]]:
    return [
        {
            "instance_id": task.name,
            "model_name_or_path": model,
            "model_patch": (task / file).read_text(),
        }
        for task in TASKS
    ]


def build(folder: Path) -> None:
    """Write repos/demo/plainwords, tasks.jsonl and two files of predictions."""
    base = build_repository(folder / "repos" / "demo" / "plainwords")
    rows = []
    for task in TASKS:
        test_patch = (task / "tests.patch").read_text()
        rows.append(
            {
                "instance_id": task.name,
                "repo": "demo/plainwords",
                "base_commit": base,
                "problem_statement": (task / "issue.md").read_text(),
                "patch": (task / "gold.patch").read_text(),
                "test_patch": test_patch,
                "eval_script": EVAL_SCRIPT.format(commit=base, test_patch=test_patch),
                "log_parser": "parse_log_django",  # it reads any output of `unittest -v`
                **json.loads((task / "tests.json").read_text()),
            }
        )
    files = {
        "tasks.jsonl": rows,
        "predictions.jsonl": predictions("bundled-examples", "prediction.patch"),
        "other-predictions.jsonl": predictions("other-examples", "other.patch"),
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def seagent(*arguments: str | Path) -> None:
    words = [os.path.relpath(word) if isinstance(word, Path) else word for word in arguments]
    print(f"\n$ seagent {shlex.join(words)}", flush=True)
    if status := subprocess.run([sys.executable, "-m", "seagent", *words]).returncode:
        sys.exit(status)


def main(folder: Path) -> None:
    build(folder)
    os.environ["SEAGENT_REPOS"] = str(folder / "repos")
    print(f"$ export SEAGENT_REPOS={shlex.quote(os.path.relpath(folder / 'repos'))}")
    run: list[str | Path] = ["run", "--dataset", folder / "tasks.jsonl", "--sandbox", "local"]

    print("\n== 1. Find the code behind each issue. This needs no model.")
    for task in TASKS:
        seagent("localize", "--repo", "demo/plainwords", "--issue", task / "issue.md", "--top", "2")

    print("\n== 2. Run the tests on three patches: a right one, a wrong one and a malformed one.")
    print("These predictions are bundled with the demo. No model made them just now.")
    seagent(*run, "--predictions", folder / "predictions.jsonl")

    print("\n== 3. Score answers to questions about the code. These are bundled too.")
    seagent("qa", "run", HERE / "questions.yaml", "--answers", HERE / "answers.jsonl")

    print("\n== 4. Mine tasks from a repository's history, and grade its own fixes on them.")
    build_history(folder / "history")
    mined, local = folder / "mined.jsonl", ("--sandbox", "local")
    tests = "--test-command", "python3 run_tests.py"
    seagent("mine", "--repo", folder / "history", *tests, *local, "--output", mined)
    seagent("run", "--dataset", mined, *local, "--predictions", "gold")

    if model := os.environ.get("SEAGENT_MODEL"):
        print(f"\n== 5. Let {model} solve the issues. Its patches run on this machine, as you.")
        seagent(*run)
    else:
        print("\n== 5. To have a model solve the issues, set SEAGENT_MODEL and OPENAI_API_KEY")
        print("(or OPENAI_BASE_URL), and run the demo again.")

    command = os.path.relpath(Path(sys.executable).with_name("seagent"))
    print(f"\n== To browse these results, run `{command} ui` and open http://127.0.0.1:8000/")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--build-only", name]:
            build(Path(name).resolve())
            build_history(Path(name).resolve() / "history")
        case [name] if not name.startswith("-"):
            main(Path(name).resolve())
        case _:
            sys.exit(__doc__)
