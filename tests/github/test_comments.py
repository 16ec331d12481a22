import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from seagent.github.comments import comment
from seagent.v1.localization_pb2 import Locations

PIECES = ["@mona", "`", "```", "~~~", "\n", "\r", " ", "    ", "> ", "- ", "<img>", "![a](b)", "x"]
markdown = st.lists(st.sampled_from([*PIECES, "&#64;mona", "\\", "<!--"])).map("".join)
LOCATIONS = Locations(files=[{"path": "@scope/a.py", "reasons": ["quotes @mona"]}])


@given(markdown, markdown)
def test_a_models_text_mentions_nobody_and_embeds_nothing(explanation, patch):
    patch = f"+{patch}\n".replace("\r", "")
    body = comment("token", "c" * 40, LOCATIONS, explanation, patch.encode(), "")
    _, *blocks, _, _, _ = MarkdownIt().parse(body)  # between our mark and our footer
    inline = [child for block in blocks for child in block.children or ()]
    assert not {"html_block", "html_inline", "image"} & {token.type for token in blocks + inline}
    assert not any(re.search(r"@\w", token.content) for token in inline if token.type == "text")
    assert (blocks[-1].info, blocks[-1].content) == ("diff", patch)


def test_a_patch_is_given_whole_or_not_at_all():
    for patch in (b"+line\n" * 20_000, b"+caf\xe9\n"):
        body = comment("token", "c" * 40, LOCATIONS, "é" * 100_000, patch, "")
        assert len(body.encode()) <= 65_536
        assert "patch is left out" in body
        assert "a.py" in body
        assert "```diff" not in body
