import pytest

from seagent.core.images import redirected

REWRITES = {"swebench/": "mine/", "swebench/special": "other/x"}


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        ("swebench/a:1", "mine/a:1"),
        ("swebench/special:1", "other/x:1"),
        ("team/a:1", "mirror.test/hub/team/a:1"),
        ("registry.test:5000/team/a", "mirror.test/hub/team/a"),
        ("localhost/a", "mirror.test/hub/a"),
    ],
)
def test_the_longest_rewrite_wins_and_then_the_mirror(image, expected):
    assert redirected(image, REWRITES, "mirror.test/hub/") == expected
    assert redirected(image, {}, "") == image
