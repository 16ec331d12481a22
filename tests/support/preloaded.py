"""What the commands import on first use. forking.py imports it once, for all of them."""

import gc
import sys
from importlib import import_module

from seagent.rpc.channels import SERVICES

for name in (
    *(f"seagent.{service}.service" for service in SERVICES),
    *("seagent.qa.suites", "swebench.harness.grading", "openai.resources", "github", "pymilvus"),
):
    import_module(name)

# It reads its settings as it is imported, and each test has its own.
for name in [name for name in sys.modules if name.startswith("huggingface_hub")]:
    del sys.modules[name]
gc.freeze()  # or each process would copy all of this memory as it collects garbage
