"""Follows a page of docs/guides as its reader would, in one shell.

- In a `console` block, each `$ ` command is run, and must print the lines that follow it.
- A `diff` block is applied.
- A block that comes after "Save ... `PATH`:" is written to PATH.
- Any other `sh` or `yaml` block needs a key or a download, so `unrun_commands` only lists it.

A command must succeed, unless the next one is `echo $?`. In the output, `...` stands for any text,
and on a line of its own for any lines. Run ids, seconds, progress and spacing may vary.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import ROOT

GUIDES = ROOT / "docs/guides"
_BLOCK = re.compile(r"(?:[Ss]ave\s[^`]*`([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
_VARYING = {
    r"\b\d{8}-\d{6}-[0-9a-f]{4}\b": "RUN",
    r"\b\d+\.\d+ ?s\b": "SECONDS",
    r"(?m)^\d+/\d+( \d+ \w+,?)*\n": "",  # on a terminal, a progress bar takes their place
}
_END = "-- the command ended with "
_SECONDS = 900  # only ends a test that would hang


class Step(NamedTuple):
    command: str
    shown: str = ""


def steps(page):
    for path, language, text in _BLOCK.findall(page):
        if path:
            yield Step(f"mkdir -p {Path(path).parent} && printf %s {shlex.quote(text)} >{path}")
        elif language == "diff":
            yield Step(f"printf %s {shlex.quote(text)} | git apply")
        elif language == "console":
            assert text.startswith("$ "), text
            yield from map(Step._make, _COMMAND.findall(text))
        else:
            assert language in ("sh", "yaml"), f"nothing checks this block:\n{text}"


def unrun_commands(page):
    """Yield the arguments of each `seagent` command that `follow` does not run."""
    for path, language, text in _BLOCK.findall(page):
        if language in ("sh", "yaml") and not path:
            for line in re.findall(r"^[ -]*(?:run: )?seagent ((?:.*\\\n)*.*)", text, re.M):
                yield shlex.split(re.split(r" [&|>]", line.replace("\\\n", ""))[0], comments=True)


def matches(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in _lines(shown)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in _lines(printed))))


def _lines(output):
    for varying, name in _VARYING.items():
        output = re.sub(varying, name, output)
    return [" ".join(line.split()) for line in output.strip().splitlines()]


def fresh_clone(folder):
    """Copy the tracked files as they are now, committed or not."""
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def follow(page, clone):
    todo = list(steps(page))
    assert todo, "the page has no commands"
    with shell(clone) as run:
        for step, following in zip(todo, [*todo[1:], Step("")], strict=True):
            printed, status = run(step.command)
            seen = f"$ {step.command}\n{printed}"
            assert status == 0 or following.command == "echo $?", f"status {status}:\n{seen}"
            assert matches(step.shown, printed), f"{seen}\nThe guide shows:\n{step.shown}"


@contextmanager
def shell(clone):
    """Yield a function from a command to its output and exit status."""
    # As after `make install` and `. .venv/bin/activate` in that clone.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")} | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(clone / "services"),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONUNBUFFERED": "1",  # stdout and stderr keep their order, as on a terminal
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    bash = subprocess.Popen(
        ["bash"], cwd=clone, env=environment, text=True, start_new_session=True, **pipes
    )

    def run(command):
        ending = f'ended=$?; printf "\\n%s\\n" "{_END}$ended"; (exit $ended)'
        print(f"{{ {command}\n}} </dev/null; {ending}", file=bash.stdin, flush=True)
        printed = ""
        while not (line := bash.stdout.readline()).startswith(_END):
            assert line, f"the shell ended in:\n$ {command}\n{printed}"
            printed += line
        return printed.removesuffix("\n"), int(line.removeprefix(_END))

    def stop():
        with suppress(ProcessLookupError):
            os.killpg(bash.pid, signal.SIGTERM)

    (watchdog := threading.Timer(_SECONDS, stop)).start()
    with bash:
        try:
            yield run
        finally:
            watchdog.cancel()
            stop()
