"""A copy of this process's Python that runs in any Linux image of the same architecture.

It serves the proxy's listener, which bash cannot be, and agents from PyPI. It brings its own C
library and loader, so it needs nothing of the image, and making it needs no network.
"""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from seagent.core.errors import NotReadyError

_UNUSED = shutil.ignore_patterns(
    *("site-packages", "test", "idlelib", "ensurepip", "config-*", "*tkinter*", "*.opt-?.pyc")
)
# A wheel may count on these without bringing them.
_FOR_WHEELS = (
    *("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libm.so.6", "libdl.so.2", "librt.so.1"),
    *("libpthread.so.0", "libutil.so.1", "libresolv.so.2"),
)
_LAUNCHER = """#!/bin/bash
here=${{0%/*}}
exec "$here/shared/{loader}" --library-path "$here/shared" "$here/bin/python" -I -X utf8 "$@"
"""


def identity() -> str:
    return " ".join([str(Path(sys.executable).resolve()), sys.version, _LAUNCHER, *_FOR_WHEELS])


def copy_python(folder: Path) -> None:
    """Fill the folder. Its file `python` starts the copy."""
    if platform.libc_ver()[0] != "glibc":
        raise NotReadyError(
            "installed agents need Execution to run on Linux with glibc. Use --server, with "
            "seagent's own image."
        )
    library = Path(sysconfig.get_path("stdlib"))
    copied = folder / sys.platlibdir / library.name
    shutil.copytree(library, copied, ignore=_UNUSED, ignore_dangling_symlinks=True)
    for part in ("bin", "shared"):
        (folder / part).mkdir()
    shutil.copy(sys.executable, folder / "bin/python")
    modules = [library / "lib-dynload" / each.name for each in copied.glob("lib-dynload/*.so")]
    program = Path(sys.executable).resolve()
    listed = subprocess.run(["ldd", program, *modules], capture_output=True, text=True)
    needed = {Path(path) for path in re.findall(r"(/\S+) \(0x", listed.stdout)}
    system = next(path.parent for path in needed if path.name == "libc.so.6")
    for path in sorted(needed | {system / n for n in _FOR_WHEELS if (system / n).exists()}):
        shutil.copy(path, folder / "shared")
    loader = next(path.name for path in needed if path.name.startswith("ld-"))
    (folder / "python").write_text(_LAUNCHER.format(loader=loader))
    (folder / "python").chmod(0o755)
