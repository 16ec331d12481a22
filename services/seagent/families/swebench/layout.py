"""How harnesses name their files, and which instance a saved log belongs to."""

import re
from collections.abc import Container, Iterable
from pathlib import PurePosixPath

from seagent.core.artifacts import LOG, PATCH
from seagent.core.sanitize import safe_name

HARNESS_LOG = "run_instance.log"
_OF_PRO = re.compile(r"(.*_|)(output\.json|std(?:out|err)\.log)", re.IGNORECASE)


def file_name(text: str) -> str:
    """Return the official harness's name for a model's or instance's folder, if that is safe."""
    name = text.replace("/", "__")
    usable = (
        name.strip(".") and name.isprintable() and "\\" not in name and len(name.encode()) <= 120
    )
    return name if usable else safe_name(text)


def instance_of(path: str, known: Container[str]) -> str | None:
    """Return the id that a log's name starts with, as in ID.MODEL.eval.log, or its folder's."""
    file = PurePosixPath(path)
    parts = file.name.split(".")
    stems = (".".join(parts[:size]) for size in range(len(parts) - 1, 0, -1))  # ids can hold dots
    return next((name for name in (*stems, file.parent.name) if name in known), None)


def logs_among(names: Iterable[str]) -> dict[str, str]:
    """Return the files of one folder that may be logs, each with the name of its patch, if any."""
    found = {name.lower(): name for name in sorted(names)}
    if LOG in found:
        return {found[LOG]: PATCH}
    if HARNESS_LOG in found:  # all that the official harness leaves of a bad patch
        return {found[HARNESS_LOG]: ""}
    logs = {}
    for lower, name in found.items():
        if of_pro := _OF_PRO.fullmatch(name):
            # Pro's harness saves these for each prefix. If its parser failed, there is no JSON.
            prefix = of_pro[1].lower()
            best = found.get(f"{prefix}output.json") or found.get(f"{prefix}stdout.log") or name
            logs[best] = of_pro[1] + PATCH
        elif lower.endswith((".log", ".txt")):
            logs[name] = ""
    return logs
