"""The agent's tools. A tool is a class, and a call is an instance of it."""

from abc import abstractmethod
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from seagent.solvers.session import ModelSession

FilePath = Annotated[
    str, Field(min_length=1, max_length=4096, description="Absolute, or from the task's folder.")
]


class Action(BaseModel):
    """A subclass's docstring describes the tool to the model, and its fields are the arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=250_000)

    @abstractmethod
    async def perform(self, session: ModelSession) -> str:
        """Return the result in words, or raise a ToolError."""


class ToolError(Exception):
    """A call cannot be made, or has failed. The message is worded for the model."""
