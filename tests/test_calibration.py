"""A few scenarios from each part of the calibration study, on fewer trials."""

import pytest

from calibration.__main__ import SECTIONS, load
from calibration.study import Rate

QUICK = [(name, cell) for name in SECTIONS for cell in load(name).cells if cell.quick]


@pytest.mark.parametrize(("section", "cell"), QUICK, ids=[f"{name}: {cell.name}" for name, cell in QUICK])
def test_the_promise_holds(section, cell):
    rows = cell.run(trials=300)
    assert rows
    assert [row for row in rows if not row.holds] == []


def test_every_part_has_a_quick_scenario():
    assert {name for name, _ in QUICK} == set(SECTIONS)


def test_a_target_is_missed_only_beyond_two_monte_carlo_errors():
    # At 93.5% and 2,000 trials the error is 0.551 points.
    assert Rate(0.925, 2000).at_least(0.935)
    assert not Rate(0.923, 2000).at_least(0.935)
    assert not Rate(0.0601, 0).at_most(0.06)
