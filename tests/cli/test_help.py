"""What --help shows is whole, and true of the command."""

import pytest
from typer.testing import CliRunner

from seagent.cli import app
from seagent.cli.options import MAX_NUMBER
from seagent.core import artifacts
from tests.compatibility.surface import commands

NAMES = [name for name in commands() if name.startswith("seagent")]


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def help_of(name):
    result = CliRunner().invoke(app, [*name.split()[1:], "--help"])
    assert result.exit_code == 0
    return result.output


@pytest.mark.parametrize("name", NAMES)
def test_help_cuts_nothing_and_shows_no_false_type_or_limit(name):
    shown = help_of(name)
    assert not [each for each in ("<bool>", str(MAX_NUMBER), "…") if each in shown], shown


def test_the_help_of_artifact_names_every_artifact():
    assert set(artifacts.NAMES) <= {w.strip(",.") for w in help_of("seagent artifact").split()}


@pytest.mark.parametrize("number", [0, MAX_NUMBER + 1])
def test_a_number_out_of_range_is_a_usage_error(number):
    result = CliRunner().invoke(app, ["artifact", "run", "instance", f"--attempt={number}"])
    assert result.exit_code == 2
    assert "--attempt" in result.output
