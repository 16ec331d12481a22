"""What the tests are built from: real git repositories and processes, and loopback servers."""

import pytest

pytest.register_assert_rewrite(
    "tests.support.calls", "tests.support.commands", "tests.execution.contract"
)
