"""Mining as Jobs."""

from tests.support.cluster import Namespace
from tests.support.mining import SMALL, mine_words


def test_a_commit_that_is_too_large_for_config_maps_is_mined(image, tmp_path, monkeypatch):
    with Namespace() as namespace:
        monkeypatch.setenv("SEAGENT_NAMESPACE", namespace.name)
        options = "--sandbox=kubernetes", f"--image={image}", *SMALL
        mine_words(tmp_path, *options, ballast=17 * 2**20)
        assert not namespace.sandboxes("jobs")
