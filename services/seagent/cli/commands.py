"""Lets a command be a plain `async def`, and take a group of options as one argument."""

import functools
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import typer

from seagent.console.session import execute

F = TypeVar("F", bound=Callable[..., Any])


class Commands(typer.Typer):
    """A Typer whose commands may be async.

    An async command exits with 1 if it returns False, and with 0 if it returns True or nothing.
    A parameter whose type is a dataclass stands for one option for each of its fields.
    """

    def command(self, name: str | None = None, **settings: Any) -> Callable[[F], F]:
        register = super().command(name, **settings)

        def decorator(function: F) -> F:
            register(_for_typer(function) if inspect.iscoroutinefunction(function) else function)
            return function

        return decorator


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
