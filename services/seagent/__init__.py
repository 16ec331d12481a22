"""seagent finds and fixes the code behind an issue, and runs SWE-bench."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seagent.api import *  # noqa: F403
    from seagent.client import connect, connect_async

__version__ = "0.1.0"
__all__ = [  # noqa: F405
    "Document",
    "Evaluation",
    "Project",
    "ProjectInfo",
    "SeagentError",
    "VectorStore",
    "add_test_case",
    "connect",
    "connect_async",
    "create_vector_store",
    "evaluate",
    "get_model_report",
]

# These need only what seagent-client installs.
_LIGHT = {"connect": "client", "connect_async": "client", "SeagentError": "core.errors"}

# gRPC reads these when it is first imported. Its fork handlers can abort a child process such
# as git, and its notices would land among ours.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that commands and services do not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'seagent' has no attribute {name!r}")
    return getattr(import_module(f"seagent.{_LIGHT.get(name, 'api')}"), name)
