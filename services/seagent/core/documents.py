"""Reads YAML or JSON, keeping every value as the text that was written, and its line."""

import json
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MIB, require_size

FieldPath = tuple[str | int, ...]

_MAX_BYTES = 16 * MIB
_MAX_VALUES = 1_000_000  # with aliases written out
_MAX_DEPTH = 20
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class FieldError(InvalidInputError):
    """What is wrong with a field. Whoever catches it knows the file and the line."""

    def __init__(self, path: FieldPath, problem: str) -> None:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        super().__init__(f"{field.removeprefix('.')}: {problem}" if path else problem)
        self.path = path

    @classmethod
    def of(cls, error: ValidationError) -> "FieldError":
        # A misspelt field is also a missing one, but only the first has a line.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        plainer = {
            "extra_forbidden": "there is no such field",
            "missing": "it is missing",
            "model_type": "it must be a mapping of fields",
            "string_type": "it must be text; in YAML, quote one with a colon",
        }
        problem = plainer.get(first["type"], first["msg"].removeprefix("Value error, "))
        return cls(first["loc"], problem)


class Document:
    """So the commit 1234567 and the facts `no` and `1.10` mean what they say."""

    def __init__(self, file: Path, name: str, cased: Container[FieldPath] = ()) -> None:
        """Keys are read in lower case, except in the mappings at the paths in `cased`."""
        self._cased = cased
        self._file = file
        self._name = name  # for messages
        self._lines: dict[FieldPath, int] = {}
        try:
            root = yaml.compose(self._text(), yaml.SafeLoader)
            if root is None:
                raise InvalidInputError(f"{name} is empty")
            self.data = self._value(root, (), root.start_mark.line + 1)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise self._broken(
                mark.line + 1 if mark else 1, f"not valid YAML: {error.problem}"
            ) from None
        except yaml.YAMLError as error:
            raise InvalidInputError(
                f"{name}: not valid YAML: {str(error).splitlines()[0]}"
            ) from None
        except RecursionError:
            raise InvalidInputError(f"{name} is nested too deeply") from None
        except FieldError as error:
            raise self.located(error) from None

    def place(self, path: FieldPath) -> str:
        known = (path[:length] for length in range(len(path), -1, -1))
        return f"{self._name}, line {next(self._lines[p] for p in known if p in self._lines)}"

    def located(self, error: FieldError) -> InvalidInputError:
        return InvalidInputError(f"{self.place(error.path)}: {error}")

    def _text(self) -> str:
        require_size(self._name, self._file.stat().st_size, _MAX_BYTES)
        data = self._file.read_bytes()
        try:
            text = data.decode(json.detect_encoding(data))
            if self._file.suffix.lower() != ".json" or not text.strip():
                return text
            json.loads(text, parse_int=str)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise self._broken(line, "not UTF-8. Save it as UTF-8.") from None
        except json.JSONDecodeError as error:
            raise self._broken(error.lineno, f"not valid JSON: {error.msg}") from None
        return text.replace("\t", " ")  # which makes it YAML too

    def _value(self, node: yaml.Node, path: FieldPath, line: int) -> Any:
        self._lines[path] = line
        if len(self._lines) > _MAX_VALUES or len(path) > _MAX_DEPTH:
            raise FieldError(path[:3], "it is too large, or nested too deeply")
        if isinstance(node, yaml.SequenceNode):
            items = enumerate(node.value)
            return [self._value(item, (*path, n), item.start_mark.line + 1) for n, item in items]
        if isinstance(node, yaml.MappingNode):
            return self._fields(node, path)
        with suppress(UnicodeError):  # JSON spells some characters as two halves
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        raise FieldError(path, "it has half of a surrogate pair")

    def _fields(self, node: yaml.MappingNode, path: FieldPath) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own = {}
        for key, value in node.value:
            name, line = str(key.value).strip(), key.start_mark.line + 1
            name = name if path in self._cased else name.lower()
            if key.tag == _MERGE and isinstance(value, yaml.MappingNode):
                merged |= self._fields(value, path)
            elif name in own:
                self._lines[*path, name] = line
                raise FieldError((*path, name), "it is given twice")
            elif value.tag != _NULL:
                own[name] = self._value(value, (*path, name), line)
        return merged | own

    def _broken(self, line: int, problem: str) -> InvalidInputError:
        return InvalidInputError(f"{self._name}, line {line}: {problem}")
