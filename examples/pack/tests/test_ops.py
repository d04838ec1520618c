"""The checks that oploom generates for each entry of ops.yaml."""

import pytest

from oploom.testing import checks_of


@pytest.mark.parametrize("check", checks_of("signal_ops"), ids=str)
def test_op(check):
    check()
