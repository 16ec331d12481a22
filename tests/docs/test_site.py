"""The site's own configuration and hooks, on a small repository."""

import re
import subprocess
import sys

from tests.support.commands import ROOT

FILES = {
    "README.md": "# Front\n\n[page](docs/page.md#a--b) [licence](LICENSE)\n",
    "CONTRIBUTING.md": "# Contributing\n",
    "LICENSE": "The terms.\n",
    ".gitignore": "ignored.txt\n",
    "ignored.txt": "",
    "examples/deep/run.py": "print('```')\n",
    "docs/site.css": "",
    "docs/page.md": "# A & b\n\n[all](../examples)\n\n| Flag |\n| --- |\n| `a\\|b` |\n",
}
BROKEN = (
    "docs/absent.md",
    "docs/page.md#absent",
    "#absent",
    "examples/absent.py",
    "examples/absent",
    "ignored.txt",
    "../outside.md",
    "/LICENSE",
)


def build(root, changes):
    config = (ROOT / "mkdocs.yml").read_text().partition("\nnav:")[0]
    config = config.replace("[tools/", f"[{ROOT}/tools/")
    config += "\nnav: [README.md, docs/page.md, CONTRIBUTING.md]\n"
    for name, text in (FILES | changes | {"mkdocs.yml": config}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    command = [sys.executable, "-m", "mkdocs", "build"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_links_to_the_repository_work_in_the_site(tmp_path):
    built = build(tmp_path, {})
    assert built.returncode == 0, built.stderr
    site = tmp_path / "build/docs"
    assert 'href="source/LICENSE.html"' in (site / "index.html").read_text()
    assert "The terms." in (site / "source/LICENSE.html").read_text()
    assert 'href="deep/run.py.html"' in (site / "source/examples/deep.html").read_text()
    assert (site / "docs/site.css").exists()
    assert "<code>a|b</code>" in (site / "docs/page.html").read_text()


def test_each_kind_of_broken_link_fails_the_build(tmp_path):
    page = "# Contributing\n\n" + "\n".join(f"[broken]({link})" for link in BROKEN)
    built = build(tmp_path, {"CONTRIBUTING.md": page})
    assert built.returncode
    # In strict mode, any one warning is enough.
    assert [link for link in BROKEN if not re.search(f"WARNING.*'{link}'", built.stderr)] == []


def test_a_page_outside_the_navigation_fails_the_build(tmp_path):
    built = build(tmp_path, {"docs/forgotten.md": "# Forgotten\n"})
    assert built.returncode
    assert "docs/forgotten.md" in built.stderr
