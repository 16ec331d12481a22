from hypothesis import given
from hypothesis import strategies as st

from seagent.core.sanitize import safe_name, without_secrets


@given(st.text(max_size=300), st.text("./\\a", max_size=8))
def test_safe_names_are_single_distinct_components(one, other):
    names = {safe_name(one), safe_name(other), safe_name(safe_name(one) + "x")}
    assert len(names) == len({one, other, safe_name(one) + "x"})
    for name in names:
        assert name[0] != "."
        assert len(name) <= 128
        assert not set(name) & set("/\\\0")


def test_urls_lose_their_secrets():
    said = "cannot fetch 'https://me:p@ss@git.test/a/b.git?token=t' or git@git.test:a/b"
    assert without_secrets(said) == "cannot fetch 'https://git.test/a/b.git' or git@git.test:a/b"
