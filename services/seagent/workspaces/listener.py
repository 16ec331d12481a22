"""Runs inside a workspace, and carries connections to a loopback port over stdin and stdout.

A frame is a connection's number, a size, and that many bytes. An empty frame closes its connection.
The first frame each way has the port in the number's place, and a later one for connection 0 ends
the program. It imports only the standard library.
"""

import os
import socket
import struct
import sys
import threading
from contextlib import suppress
from itertools import count

HEADER = struct.Struct(">II")

_writing = threading.Lock()
_connections: dict[int, socket.socket] = {}


def _send(number: int, data: bytes = b"") -> None:
    with _writing:
        sys.stdout.buffer.write(HEADER.pack(number, len(data)) + data)
        sys.stdout.buffer.flush()


def _accept(server: socket.socket) -> None:
    for number in count(1):
        _connections[number] = connection = server.accept()[0]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=_read, args=(number, connection), daemon=True).start()


def _read(number: int, connection: socket.socket) -> None:
    with suppress(OSError), connection:
        while data := connection.recv(2**18):
            _send(number, data)
    del _connections[number]
    _send(number)


def main() -> None:
    port, _ = HEADER.unpack(sys.stdin.buffer.read(HEADER.size))
    server = socket.create_server(("127.0.0.1", port), backlog=1024)
    _send(server.getsockname()[1])
    threading.Thread(target=_accept, args=(server,), daemon=True).start()
    while len(header := sys.stdin.buffer.read(HEADER.size)) == HEADER.size:
        number, size = HEADER.unpack(header)
        if not number:
            os._exit(0)  # a thread may be in the middle of a write
        data = sys.stdin.buffer.read(size)
        with suppress(KeyError, OSError):  # its program has gone
            if data:
                _connections[number].sendall(data)
            else:
                _connections[number].shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":
    main()
