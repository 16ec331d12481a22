"""The pages in docs/reference match the code that they are generated from."""

import re

from tests.support.commands import ROOT
from tools.reference import FOLDER, pages


def test_the_pages_are_current():
    expected = pages()
    stale = [path.name for path, text in expected.items() if path.read_text("utf-8") != text]
    assert not stale, "run `make reference`"
    assert set(FOLDER.iterdir()) == set(expected)


def test_variables_that_are_read_outside_the_settings_are_listed():
    reading = re.compile(r'(?:environ\.get\(|environ\[|getenv\(|envvar=)"(\w+)"')
    sources = (path.read_text("utf-8") for path in (ROOT / "services").rglob("*.py"))
    read = {name for source in sources for name in reading.findall(source)}
    listed = re.findall(r"^\| `(\w+)` \|", (FOLDER / "settings.md").read_text("utf-8"), re.M)
    assert "DOCKER_HOST" in read
    assert read <= set(listed), "add them to tools/reference/settings.py"
