"""A short-lived client of Milvus: a server by URI, or Milvus Lite by path."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from seagent.core.errors import UnavailableError
from seagent.core.sanitize import without_secrets

_CONNECT_SECONDS = 5


@contextmanager
def milvus_client(uri: str, token: str) -> Iterator[Any]:
    """The caller must hold a lock on a path, since Milvus Lite admits one process."""
    os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")  # else pymilvus loads any .env
    from milvus_lite.server_manager import server_manager_instance
    from pymilvus import MilvusClient, MilvusException

    for library in ("pymilvus", "milvus_lite"):  # we report their errors
        logging.getLogger(library).setLevel(logging.CRITICAL)
    try:
        # A shared connection would outlive close(), and each use of a path has a new port.
        client = MilvusClient(uri, token=token, timeout=_CONNECT_SECONDS, dedicated=True)
        try:
            yield client
        finally:
            client.close()
    except MilvusException as error:
        raise UnavailableError(without_secrets(f"Milvus at {uri}: {error.message}")) from None
    except grpc.RpcError as error:  # pymilvus does not wrap a refusal, such as of a privilege
        raise UnavailableError(without_secrets(f"Milvus at {uri}: {error.details()}")) from None
    finally:
        server_manager_instance.release_server(uri)  # close() keeps the file locked
