import pytest
from scipy.stats import binomtest

from seagent.stats import wilson_interval


@pytest.mark.parametrize(("successes", "trials"), [(0, 20), (1, 1), (81, 263), (375, 500)])
def test_the_interval_agrees_with_scipy(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected))
