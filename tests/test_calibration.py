"""A few scenarios from each part of the calibration study, on fewer trials."""

from argparse import Namespace
from types import SimpleNamespace

import pytest

from calibration import __main__ as command
from calibration import pages, parts
from calibration.parts import discover, load
from calibration.study import DATA_VARIABLE, Cell, Rate, Section

SECTIONS = discover()
QUICK = [(name, cell) for name in SECTIONS for cell in load(name).cells if cell.quick]


@pytest.mark.parametrize(("section", "cell"), QUICK, ids=[f"{name}: {cell.name}" for name, cell in QUICK])
def test_the_promise_holds(section, cell):
    rows = cell.run(trials=300)
    assert rows
    assert [row for row in rows if not row.holds] == []


@pytest.mark.parametrize("name", SECTIONS)
def test_a_part_has_distinct_cells_and_a_quick_one_unless_all_need_real_data(name):
    cells = load(name).cells
    assert len({cell.name for cell in cells}) == len(cells)
    assert any(cell.quick for cell in cells) or all(cell.needs for cell in cells)
    assert not any(cell.quick and cell.needs for cell in cells)


def test_the_overview_is_that_of_the_published_pages():
    assert pages.PAGES.with_suffix(".md").read_text("utf-8") == pages.overview()


def test_the_overview_counts_a_pages_rows(tmp_path):
    section = Section("Coins", [], lambda rows: "Text.", lambda rows: {"coins.csv": b"1"})
    rows = [SimpleNamespace(holds=holds) for holds in (True, False, True)]
    pages.write_page("coins", section, rows, tmp_path)
    assert f"| [Coins]({tmp_path.name}/coins.md) | 3 | 1 |" in pages.overview(tmp_path)
    assert (tmp_path / "coins.csv").read_bytes() == b"1"


def test_a_finished_cell_is_reused_only_for_as_many_trials(tmp_path, monkeypatch):
    runs = []
    cell = Cell("coin", lambda random, trials: runs.append(trials) or [trials])
    monkeypatch.setattr(parts, "load", lambda name: Section("Coins", [cell], str))
    assert [parts.run_cell("coins", 0, trials, tmp_path)[0] for trials in (5, 5, 7)] == [[5], [5], [7]]
    assert runs == [5, 7]


def test_a_part_is_skipped_without_its_data(tmp_path, monkeypatch, capsys):
    cell = Cell("votes", lambda random, trials: pytest.fail("It ran."), needs=["votes.csv"])
    monkeypatch.setattr(command, "load", lambda name: Section("Votes", [cell], str))
    monkeypatch.setenv(DATA_VARIABLE, str(tmp_path))
    command.run("votes", Namespace(only=""))
    assert f"skipped, and its page left as it was: {tmp_path} has no votes.csv" in capsys.readouterr().err


def test_a_target_is_missed_only_beyond_two_monte_carlo_errors():
    # At 93.5% and 2,000 trials the error is 0.551 points.
    assert Rate(0.925, 2000).at_least(0.935)
    assert not Rate(0.923, 2000).at_least(0.935)
    assert not Rate(0.0601, 0).at_most(0.06)
