"""Runs a command in a forked process, which has its imports done already.

They take seconds, and the tests run hundreds of commands. One server forks them for all of
pytest's workers. The end-to-end tests start each afresh, and so do the tests that run a script.
"""

import atexit
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Client, Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

_ADDRESS = "TESTS_FORK_SERVER"


@contextmanager
def server():
    """It imports nothing until it is first asked, and ends when its input does."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        os.environ[_ADDRESS] = f"{folder}/socket"
        listener.bind(os.environ[_ADDRESS])
        listener.listen()
        with subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        ):
            listener.close()  # so that a server that has died refuses its callers
            yield


class Forked:
    """The part of Popen that the tests use."""

    def __init__(self, arguments, stderr=None):
        self.args, self._status = arguments, None
        self._server = Client(os.environ[_ADDRESS])
        self._server.send((arguments, dict(os.environ), Path.cwd(), sys.path))
        self.stdout, self.stderr = self._pipe(), self._pipe(stderr)
        self.pid = self._server.recv()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()

    @property
    def returncode(self):
        return self.poll()

    def poll(self, timeout=0):
        if self._status is None and self._server.poll(timeout):
            with self._server:
                self._status = self._server.recv()
        return self._status

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            self.kill()
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self._status

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as pool:
            said = pool.map(lambda stream: stream.read(), (self.stdout, self.stderr))
            self.wait(timeout)
            return tuple(said)

    def _pipe(self, instead=None):
        reading, writing = os.pipe()
        send_handle(self._server, instead.fileno() if instead else writing, None)
        os.close(writing)
        return os.fdopen(reading)


def _serve(listener):
    """Tell each caller its process's id, and later its exit status."""
    callers, (woken, waking) = {}, socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while sys.stdin not in (ready := select.select([sys.stdin, listener, woken], [], [])[0]):
        if woken in ready:
            woken.recv(4096)
            while callers and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with callers.pop(ended[0]) as caller, suppress(OSError):
                    caller.send(os.waitstatus_to_exitcode(ended[1]))
        if listener in ready:
            caller = Connection(listener.accept()[0].detach())
            arguments, environment, folder, sys.path[:] = caller.recv()
            streams = recv_handle(caller), recv_handle(caller)
            os.environ.clear()
            os.environ.update(environment)
            import_module("tests.support.preloaded")
            if not (pid := os.fork()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for each in (listener, woken, waking, caller, *callers.values()):
                    each.close()
                os._exit(_command(arguments, folder, streams))
            callers[pid] = caller
            caller.send(pid)
            for stream in streams:
                os.close(stream)


def _command(arguments, folder, streams):
    """Run it as Python would, but for tearing the modules down."""
    for number, stream in enumerate((os.open(os.devnull, os.O_RDONLY), *streams)):
        os.dup2(stream, number)
        os.close(stream)
    tempfile.tempdir, sys.argv, status = None, ["seagent", *arguments], 0
    try:
        os.chdir(folder)
        sys.modules["seagent.cli"].main()
    except SystemExit as leaving:
        status = leaving.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    return status


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _serve(socket.socket(fileno=int(sys.argv[1])))
