"""What the commands import on first use. forking.py imports it once, for all of them."""

import gc
import os
import pkgutil
import sys
from importlib import import_module

import seagent
from seagent.families.swebench import lean

LIBRARIES = [
    *("openai.resources.models", "genai_prices.data", "anyio._backends._asyncio", "httpcore2"),
    *("github", "pymilvus", "uvicorn", "typer._adapters"),
]
if "PYTEST_XDIST_WORKER" in os.environ:  # too slow to be worth it for a few tests
    LIBRARIES += ["anthropic", "milvus_lite.server_manager"]
UNUSED = "seagent.__main__", "seagent.run_evaluation", "seagent.compat", "seagent.api"

gc.disable()  # nothing here is garbage
for module in pkgutil.walk_packages(seagent.__path__, "seagent."):
    if not module.name.startswith(UNUSED):
        import_module(module.name)
for name in LIBRARIES:
    import_module(name)
for name in ("harness.grading", "harness.utils"):
    lean.load(name)

# It reads its settings as it is imported, and each test has its own.
for name in [name for name in sys.modules if name.startswith("huggingface_hub")]:
    del sys.modules[name]
gc.freeze()  # or each process would copy all of this memory as it collects garbage
gc.enable()
