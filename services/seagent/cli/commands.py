"""Lets a command be a plain `async def`, and take a group of options as one argument."""

import copy
import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup

from seagent.console.session import execute

F = TypeVar("F", bound=Callable[..., Any])


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help would show `<bool>` after a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class Commands(typer.Typer):
    """A Typer whose commands may be async.

    An async command exits with 1 if it returns False, and with 0 if it returns True or nothing.
    A parameter whose type is a dataclass stands for one option for each of its fields.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(cls=_Group, **settings)

    def command(self, name: str | None = None, **settings: Any) -> Callable[[F], F]:
        register = super().command(name, cls=_Command, **settings)

        def decorator(function: F) -> F:
            register(_for_typer(function) if inspect.iscoroutinefunction(function) else function)
            return function

        return decorator

    def narrowed_to(self, arguments: Sequence[str]) -> "Commands":
        """Leave out the commands that the arguments do not name: Typer would build them all."""
        name, narrowed = next(iter(arguments), ""), copy.copy(self)
        narrowed.registered_groups = [g for g in self.registered_groups if g.name == name]
        narrowed.registered_commands = [
            c
            for c in self.registered_commands
            if c.callback and (c.name or c.callback.__name__) == name
        ]
        return narrowed if narrowed.registered_groups or narrowed.registered_commands else self


def _for_typer(function: Callable[..., Awaitable[bool | None]]) -> Callable[..., None]:
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            parameters.append(parameter)

    async def call(arguments: dict[str, Any]) -> bool:
        for name, group in groups.items():
            values = {field.name: arguments.pop(field.name) for field in fields(group)}
            arguments[name] = group(**values)
        return await function(**arguments) is not False

    @functools.wraps(function)
    def command(**arguments: Any) -> None:
        execute(call(arguments))

    # As keywords, required parameters may follow optional ones.
    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
