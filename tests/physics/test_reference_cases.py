"""Every value of cases.json, within four standard errors."""

import pytest
from support.stats import SIGMAS

from .cases import CASES, compare_case


@pytest.mark.parametrize("name", CASES)
@pytest.mark.numeric
def test_case(simulate, name):
    wrong = [each for each in compare_case(simulate, name) if each.sigmas > SIGMAS]
    assert not wrong, "\n".join(map(str, wrong))
