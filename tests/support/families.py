"""One small project, as a task of each family of rows."""

import json

from tests.support.repos import Repo, new_file_patch

SOUND, BROKEN = (f"def add(a, b):\n    return a {sign} b\n" for sign in ("+", "-"))
OLD_TESTS = "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"
NEW_TESTS = "from calc import add\n\n\ndef test_two():\n    assert add(1, 1) == 2\n"
F2P, P2P = ["tests/test_new.py::test_two"], ["tests/test_old.py::test_zero"]
PROJECT = {
    "tests/__init__.py": "",
    "tests/test_old.py": OLD_TESTS,
    ".gitignore": "__pycache__\n",
    # SWE-Gym's commands turn off pytest-xdist, which is not there.
    "conftest.py": "def pytest_addoption(parser):\n    parser.getgroup('x')._addoption('-n')\n",
}
HOOK = new_file_patch("tests/conftest.py", "import calc", "calc.add = lambda a, b: b + a")
PRO_SCRIPT = '[[ $MODE == "a b" && $LEVEL == 2 ]] && python -m pytest -v ${1//,/ }\n'
PRO_PARSER = r"""import json, re, sys
found = re.findall(r"^(\S+::\S+) ([A-Z]+)", open(sys.argv[1]).read(), re.M)
json.dump({"tests": [{"name": n, "status": s} for n, s in found]}, open(sys.argv[3], "w"))
"""
ISSUE = "A bug: the sum of one and one is wrong. Please patch it."


def fixed_later(path):
    """Return a repository at its bug, whose fix is a later commit, and a classic row for it."""
    repo = Repo(path)
    base = repo.commit(PROJECT | {"calc.py": BROKEN})
    repo.commit(
        {"calc.py": SOUND, "tests/test_new.py": NEW_TESTS, "tests/test_old.py": f"{OLD_TESTS}#\n"}
    )
    repo.git("checkout", "--quiet", base)
    return repo, {
        "instance_id": "Owner__calc-1",
        "repo": "owner/calc",
        "base_commit": base,
        "problem_statement": ISSUE,
        "patch": repo.git("diff", base, "main", "calc.py") + "\n",
        "test_patch": repo.git("diff", base, "main", "tests") + "\n",
        "FAIL_TO_PASS": F2P,
        "PASS_TO_PASS": P2P,
    }


def rebench(path):
    repo, row = fixed_later(path)
    config = {"install": "true", "test_cmd": "pytest -rA", "log_parser": "parse_log_pytest"}
    return repo, row | {"install_config": config}


def gym(path):
    repo, row = fixed_later(path)
    return repo, row | {"repo": "getmoto/moto", "version": "5.0", "FAIL_TO_PASS": json.dumps(F2P)}


def pro(path, remotes):
    """The scripts go in the folder that stands for GitHub."""
    repo, row = fixed_later(path)
    name, fix = "instance_owner__calc-1-vnan", repo.git("rev-parse", "main")
    repo.git("checkout", "--quiet", "main")  # an image need not be at the base commit
    scripts = {
        f"run_scripts/{name}/run_script.sh": PRO_SCRIPT,
        f"run_scripts/{name}/parser.py": PRO_PARSER,
        f"dockerfiles/base_dockerfile/{name}/Dockerfile": "FROM a\nENV MODE a b\n",
        f"dockerfiles/instance_dockerfile/{name}/Dockerfile": 'FROM b\nENV LEVEL="2"\n',
    }
    return repo, {key.lower(): value for key, value in row.items()} | {
        "instance_id": name,
        "problem_statement": json.dumps(ISSUE),
        "requirements": "Add.",
        "fail_to_pass": repr(F2P),
        "pass_to_pass": repr(P2P),
        "before_repo_set_cmd": f"git reset --hard\ngit checkout {fix} -- tests/test_new.py",
        "selected_test_files_to_run": '["tests/test_new.py", "tests/test_old.py"]',
        "scripts_commit": Repo(remotes / "scaleapi/SWE-bench_Pro-os").commit(scripts),
    }


def smith(path, removes_tests=True):
    repo, name = Repo(path), "Owner__calc.0123abcd.func_basic__x1"
    repo.commit(PROJECT | {"calc.py": SOUND, "tests/test_new.py": NEW_TESTS})
    repo.git("checkout", "--quiet", "-b", name)
    (path / "calc.py").write_text(BROKEN)
    repo.git("commit", "--quiet", "--all", "--message=Bug Patch")
    patch = repo.git("diff", "main") + "\n"
    if removes_tests:
        repo.git("rm", "--quiet", "tests/test_new.py")
        repo.commit({})
    repo.git("checkout", "--quiet", "main")
    return repo, {
        "instance_id": name,
        "repo": "swesmith/Owner__calc.0123abcd",
        "patch": patch,
        "problem_statement": ISSUE,
        "image_name": "jyangballin/swesmith.x86_64.owner_1776_calc.0123abcd",
        "FAIL_TO_PASS": F2P,
        "PASS_TO_PASS": P2P,
    }
