"""The values that users pass to tasks. They may be secrets, so only this process keeps them."""

import asyncio
import hashlib
from collections.abc import Mapping, MutableMapping

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.limits import require_few
from seagent.core.sanitize import is_variable

_MOST, _MAX_CHARACTERS = 100, 32_768


class Variables:
    def __init__(self) -> None:
        self._hashes: dict[tuple[str, str], str] = {}  # by name and value

    async def take(self, variables: MutableMapping[str, str]) -> None:
        """Keep the values, and leave their hashes in their place."""
        require_few("variables", variables, _MOST)
        for name, value in list(variables.items()):
            if not is_variable(name) or "\0" in value or len(name + value) > _MAX_CHARACTERS:
                raise InvalidInputError(
                    f"variables: {name[:100]!r} is not a variable's name, or its value has a NUL "
                    f"or over {_MAX_CHARACTERS:,} characters"
                )
            if (name, value) not in self._hashes:
                self._hashes[name, value] = await asyncio.to_thread(_slow_hash, name, value)
            variables[name] = self._hashes[name, value]

    def values(self, hashes: Mapping[str, str]) -> dict[str, str]:
        found = {name: v for (name, v), kept in self._hashes.items() if hashes.get(name) == kept}
        if lost := sorted(hashes.keys() - found.keys()):
            options = " ".join(f"--env {name}" for name in lost)
            raise NotReadyError(f"values are not stored. Pass the same ones again: {options}")
        return found


def _slow_hash(name: str, value: str) -> str:
    """It tells a run with other values from this one, and is of no use for guessing a key."""
    return hashlib.scrypt(value.encode(), salt=name.encode(), n=2**14, r=8, p=1, dklen=8).hex()
