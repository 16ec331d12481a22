"""Generates the pages in docs/reference from the code that they describe."""

from pathlib import Path

from tools.reference import client, commands, rpc, settings

FOLDER = Path(__file__).parents[2] / "docs/reference"
_PAGES = {"commands": commands, "settings": settings, "client": client, "rpc": rpc}


def pages() -> dict[Path, str]:
    """Return the text that each page should have."""
    found = {}
    for name, module in _PAGES.items():
        title, *body = filter(None, module.blocks())
        notice = f"<!-- Do not edit: `make reference` writes this, in tools/reference/{name}.py -->"
        # MkDocs takes the title only from the very start of a page.
        found[FOLDER / f"{name}.md"] = "\n\n".join([title, notice, *body]) + "\n"
    return found
