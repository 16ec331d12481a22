"""What goes into a patch, from starting states that only an image has. contract.py has the rest."""

import os
import shutil
import subprocess

import pytest

from seagent.core.limits import MAX_PATCH_BYTES
from seagent.workspaces.scripts import script
from tests.support.repos import IDENTITY, Repo


@pytest.fixture
def changes(repo, tmp_path):
    """Return what is left out, and check that the patch brings all the rest to a fresh copy."""
    own, fresh = tmp_path / "own", tmp_path / "fresh"

    def bash(text, folder=repo.path, given=b""):
        environment = {"PATH": os.environ["PATH"], "HOME": str(own), **IDENTITY}
        command = ["bash", "-c", text]
        return subprocess.check_output(command, cwd=folder, env=environment, input=given)

    def call(*words):
        return bash(script(["scratch", "workspace"], ["within", own, *words]))

    def run(work, before=""):
        own.mkdir()
        bash(f"set -e; {before}")
        shutil.copytree(repo.path, fresh, symlinks=True)
        call("open", 60, ".", "", "git", "")
        assert call("changes", MAX_PATCH_BYTES) == b"\0"
        bash(f"set -e; ({work}); echo '# fixed' >>greet.py")
        names, _, patch = (b"\0" + call("changes", MAX_PATCH_BYTES)).partition(b"\0\0")
        left_out = sorted(map(os.fsdecode, names.split(b"\0")[1:]))
        bash("git apply", fresh, patch)
        assert files_of(fresh, left_out) == files_of(repo.path, left_out)
        return left_out

    return run


def files_of(root, left_out):
    return {
        name: path.readlink()
        if path.is_symlink()
        else (path.read_bytes(), os.access(path, os.X_OK))
        for path in root.rglob("*")
        if (path.is_symlink() or path.is_file())
        and ".git" not in (name := path.relative_to(root)).parts
        and not any(map(name.is_relative_to, left_out))
    }


@pytest.mark.parametrize(
    "work",
    [
        "touch core.py requirements.txt repro.py test_it.py notes.log greet.py.orig",
        r"printf '\211PNG\0\1' >icon.png; printf '\377\376a\0' >utf16.rc",
        r"""for name in 'a b' '*' -n ':(top)x' $'a\nb' $'\xe9' '"q"' '\'; do
          mkdir -- "$name"; git -C "./$name" init -q; echo 1 >"./$name/$name"; done""",
        "ln -s nowhere link; ln -s . loop; echo 1 >run; chmod +x run",
        "rm pkg/a.py; mkdir pkg/a.py; echo 1 >pkg/a.py/b",
        "mv pkg moved; ln -s moved pkg",
        "rm -r pkg; echo 1 >pkg",
        "git init -q pkg; echo 1 >pkg/new.py",
        "git init -q a; git init -q a/b; echo 1 >a/b/c.py; cd a/b; git add .; git commit -qm x",
        "for name in venv build/lib/tool node_modules/x; do mkdir -p $name; touch $name/a; done",
        "rm pkg/a.py; git init -q pkg/a.py; echo 1 >pkg/a.py/b",
        "rm pkg/a.py; git clone -q . pkg/a.py",
        "touch pkg/pyvenv.cfg pkg/new.py",
        "echo '[broken' >.gitmodules; git init -q a; touch a/b",
        "echo '*' >.git/info/exclude; touch new.py",
    ],
)
def test_what_may_be_source_is_kept(changes, repo, work):
    repo.commit({"pkg/a.py": "a\n"})
    assert changes(work) == []


@pytest.mark.parametrize(
    ("work", "left_out"),
    [
        ("mkdir -p a/any/lib; touch a/any/{pyvenv.cfg,lib/x.py} a/anyway.py", "a/any"),
        ("mkdir -p e/lib; touch e/{pyvenv.cfg,lib/x.py}; echo '*' >e/.gitignore", "e"),
        ("git init -q e/src/x; touch e/{pyvenv.cfg,src/x/a.py}", "e"),
        ("mkdir -p e/conda-meta; touch e/{conda-meta/history,x.py}", "e"),
        ("mkdir .ruff_cache; touch .ruff_cache/{CACHEDIR.TAG,x}", ".ruff_cache"),
        ("mkdir __pycache__; touch __pycache__/{a,b}.pyc", "__pycache__"),
        ("mkdir node_modules; touch node_modules/{.package-lock.json,x.js}", "node_modules"),
        ("mkdir a.egg-info; touch a.egg-info/{PKG-INFO,SOURCES.txt}", "a.egg-info"),
        ("mkdir -p build/lib; cp greet.py build/lib; touch build/make.py", "build/lib"),
        (r"printf '\177ELF\2\1\0' >a.out", "a.out"),
        ("touch a.pyc", "a.pyc"),
        ("yes | head -c 8388608 >fits; yes | head -c 8388609 >big", "big"),
        ("echo out/ >.gitignore; mkdir -p out/a; touch out/{b,a/c}", "out"),
    ],
)
def test_what_is_not_source_is_named_once(changes, work, left_out):
    assert changes(work) == [left_out]


def test_a_file_that_the_repository_has_is_always_kept(changes, repo):
    repo.commit({"big.c": "line\n" * 2**21, "tool": b"\x7fELF\0", "old.png": b"\0", "a.log": ""})
    repo.commit({".gitignore": "*.log\n"})
    assert changes("echo 1 | tee -a big.c tool a.log; rm old.png") == []


def test_what_an_image_has_built_stays_out_whatever_becomes_of_the_ignore_rules(changes, repo):
    repo.commit({".gitignore": "out/\n*.log\nversion.py\n"})
    before = r"mkdir out logs; touch out/a logs/a.log version.py; printf '\177ELF\0' >a.o"
    work = "sleep 1; rm .gitignore; echo 1 | tee -a version.py a.o logs/new.py"
    assert changes(work, before) == ["a.o", "version.py"]


@pytest.mark.parametrize("then", [":", "git commit -qam mine", "rm -rf .git ../.git"])
def test_edits_in_a_submodule_are_edits_of_its_files(changes, repo, tmp_path, then):
    inner, outer = Repo(tmp_path / "inner"), Repo(tmp_path / "outer")
    inner.commit({"deep.py": "1\n"})
    outer.commit({"sums.py": "1\n", "gone.py": "1\n", "table.gen": "1\n"})
    allowed = "-c", "protocol.file.allow=always", "submodule"
    for parent, child in ((outer, inner), (repo, outer)):
        parent.git(*allowed, "add", child.path, child.path.name)
        parent.commit({})
    repo.git(*allowed, "update", "--init", "--recursive")
    repo.commit({".gitignore": "*.gen\n"})
    work = f"cd outer; echo 2 | tee -a sums.py table.gen new.py inner/deep.py; rm gone.py; {then}"
    assert changes(work) == []


def test_a_submodule_that_is_not_checked_out_can_be_filled(changes, repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    repo.git("commit", "--message=sub")
    assert changes("git init -q sub; echo 1 >sub/a.py", "mkdir sub") == []


def test_what_cannot_be_read_is_named(changes, repo):
    repo.commit({"a": "1"})
    assert changes("rm a; mkfifo a") == ["a"]


def test_a_repository_may_start_empty(changes):
    assert changes(":", "git rm -q greet.py; git commit -qm empty") == []
