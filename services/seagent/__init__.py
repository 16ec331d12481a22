"""seagent finds and fixes the code behind an issue, and runs SWE-bench."""

import os

__version__ = "0.1.0"

# gRPC reads these when it is first imported. Its fork handlers can abort a child process such
# as git, and its notices would land among ours.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
