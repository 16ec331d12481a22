"""Runs a command in a forked process, which has its imports done already.

They take three seconds, and the tests run hundreds of commands. The end-to-end tests start each
afresh, and so do the tests that run a script.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["seagent.cli", "tests.support.preloaded"])


class Forked:
    """The part of Popen that the tests use."""

    def __init__(self, arguments, stderr=None):
        self.args = arguments
        (self.stdout, out), (self.stderr, err) = _pipe(), _pipe()
        if stderr:
            os.dup2(stderr.fileno(), err.fileno())
        with out, err:
            given = arguments, dict(os.environ), out, err
            self._process = _FORKING.Process(target=_command, args=given)
            self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.terminate = self._process.terminate

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as pool:
            said = pool.map(lambda stream: stream.read(), (self.stdout, self.stderr))
            self.wait(timeout)
            return tuple(said)


def _pipe():
    """A Connection, unlike a file, can be sent to the forked process."""
    reading, writing = os.pipe()
    return os.fdopen(reading), Connection(writing)


def _command(arguments, environment, *streams):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    for number, stream in enumerate(streams, 1):
        with stream:
            os.dup2(stream.fileno(), number)
    sys.argv = ["seagent", *arguments]
    try:
        sys.modules["seagent.cli"].main()
    finally:
        atexit._run_exitfuncs()  # a forked process would skip them
