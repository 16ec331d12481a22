"""A task's variables. ${NAME} and ${NAME:-default} read only what the user has passed by name."""

import re
import shlex
from collections.abc import Mapping

from seagent.core.errors import NotReadyError

_TEMPLATE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")  # only as a whole value, as in Harbor


def required(variables: Mapping[str, str]) -> set[str]:
    """Name those that the templates read, and have no default for."""
    found = filter(None, map(_TEMPLATE.fullmatch, variables.values()))
    return {template[1] for template in found if template[2] is None}


def public(variables: Mapping[str, str], passed: Mapping[str, str]) -> dict[str, str]:
    """Return those whose values are the task's own, and so no secret."""
    templates = {name: _TEMPLATE.fullmatch(value) for name, value in variables.items()}
    own = (name for name, found in templates.items() if not (found and found[1] in passed))
    return {name: _value(variables[name], {}) for name in own}


def exports(variables: Mapping[str, str], passed: Mapping[str, str]) -> str:
    """Return bash that sets them."""
    pairs = (f"{name}={_value(value, passed)}" for name, value in variables.items())
    return "".join(f"export {shlex.quote(pair)}\n" for pair in pairs)


def _value(text: str, passed: Mapping[str, str]) -> str:
    if not (template := _TEMPLATE.fullmatch(text)):
        return text
    if (value := passed.get(template[1], template[2])) is None:
        raise NotReadyError(f"the task reads ${{{template[1]}}}. Pass --env {template[1]}.")
    return value
