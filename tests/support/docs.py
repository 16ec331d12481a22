import re

from tests.support.commands import ROOT


def examples(page, language):
    """Return the fenced blocks of a page under docs/."""
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found
    return found
