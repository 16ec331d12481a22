"""Lets MkDocs build the manual from Markdown that is written for GitHub.

The site has the repository's layout, so one relative link works in both. Every file or folder that
a page links to becomes part of the site. A link to anything else stays unresolved, and MkDocs
reports it.
"""

import posixpath
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from pygments.lexers import find_lexer_class_for_filename

_UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"


class _SourcePage(File):
    """A page that shows a file or folder. It has that path, so links to the path lead to it."""

    def is_documentation_page(self) -> bool:
        return True


def on_files(files: Files, config: MkDocsConfig) -> Files:
    root = Path(config.config_file_path).parent
    known = _repository_files(root)
    site = Files(file for file in files if file.src_dir != config.docs_dir)  # the theme's
    manual = ["README.md", "CONTRIBUTING.md"]
    manual += [path for path in known if path.startswith("docs/") and path.endswith(".md")]
    waiting = [*manual, *config.extra_css]
    while waiting:
        path = waiting.pop()
        if path in site.src_uris or not (file := _site_file(path, root, known, config)):
            continue
        # MkDocs fails the build if an included page is missing from the navigation.
        file.inclusion = InclusionLevel.INCLUDED if path in manual else InclusionLevel.NOT_IN_NAV
        site.append(file)
        if file.is_documentation_page():
            waiting += _targets(path, file.content_string)
    return site


def on_page_markdown(markdown: str, **_: object) -> str:
    r"""In a table's code spans, GitHub needs `\|` for a pipe, and MkDocs would show the `\`."""
    lines = markdown.split("\n")
    for token in MarkdownIt().enable("table").parse(markdown):
        if token.type == "tr_open" and token.map:
            row = token.map[0]
            lines[row] = re.sub("`[^`]*`", lambda span: span[0].replace(r"\|", "|"), lines[row])
    return "\n".join(lines)


def _repository_files(root: Path) -> list[str]:
    """Ask git, because a link to an ignored file would work only on this machine."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=root, text=True).split("\0")
    return sorted({path for path in listed if (root / path).is_file()})


def _site_file(path: str, root: Path, known: list[str], config: MkDocsConfig) -> File | None:
    if path in known:
        plain = File(path, str(root), config.site_dir, config.use_directory_urls)
        text = (root / path).read_text(encoding="utf-8", errors="replace")
        if path.endswith((".md", ".svg")) or path in config.extra_css or "\0" in text:
            return plain
        body = _code_block(path, text)
    elif not (body := _listing(path, known)):
        return None
    destination = f"source/{path}.html"
    page = _SourcePage(path, None, config.site_dir, config.use_directory_urls, dest_uri=destination)
    page.content_string = f"{_UNSEARCHED}# `{path}`\n\n{body}\n"
    return page


def _code_block(path: str, text: str) -> str:
    lexer = find_lexer_class_for_filename(path)
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{lexer.aliases[0] if lexer else 'text'}\n{text.rstrip()}\n{fence}"


def _listing(folder: str, known: list[str]) -> str:
    inside = (path.removeprefix(f"{folder}/") for path in known if path.startswith(f"{folder}/"))
    names = sorted({path.partition("/")[0] for path in inside})
    return "\n".join(f"- [`{n}`]({quote(f'{posixpath.basename(folder)}/{n}')})" for n in names)


def _targets(page: str, markdown: str) -> Iterator[str]:
    """Yield the paths, from the repository's root, of a page's relative links and images."""
    for block in MarkdownIt().enable("table").parse(markdown):
        for token in block.children or ():
            url = urlsplit(str(token.attrs.get("href") or token.attrs.get("src") or ""))
            if url.path and not (url.scheme or url.netloc):
                yield posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(url.path)))
