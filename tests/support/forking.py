"""Runs a command to its end in a forked process, which has its imports done already.

They take three seconds, and the tests run hundreds of commands. Those that a test signals, feeds
or serves from start afresh, with `commands.start`, and so do all of the end-to-end tests'.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["seagent.cli", "tests.support.preloaded"])


def run(arguments, seconds):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "stdout"), Path(folder, "stderr")
        process = _FORKING.Process(target=_command, args=(arguments, dict(os.environ), files))
        process.start()
        process.join(seconds)
        process.kill()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *map(Path.read_text, files))


def _command(arguments, environment, files):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["seagent", *arguments]
    try:
        sys.modules["seagent.cli"].main()
    finally:
        atexit._run_exitfuncs()  # a forked process would skip them
