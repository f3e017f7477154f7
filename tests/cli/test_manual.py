"""The commands of the manual and the README, run as typed."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def examples(page):
    """Each command, with the lines that the page shows of its output."""
    blocks = re.findall(r"```sh\n([^`]*)```(?:\n\n```text\n([^`]*)```)?", (ROOT / page).read_text("utf-8"))
    return [
        (line, shown) for code, shown in blocks for line in re.findall(r"^evalsure (.*)", code, re.MULTILINE)
    ]


@pytest.mark.parametrize(("command", "shown"), examples("docs/command-line.md") + examples("README.md"))
def test_an_example_runs_and_prints_what_is_shown(evalsure, monkeypatch, command, shown):
    monkeypatch.chdir(EXAMPLES)
    done = evalsure(*shlex.split(command))
    assert (done.exit_code, done.stderr) == (0, "")
    printed = " ".join(done.stdout.split())
    assert printed
    for stretch in shown.split("…"):
        assert " ".join(stretch.split()) in printed


def test_the_readme_has_the_gate_example():
    assert "gate gate.toml base=runs/base tuned=runs/tuned" in dict(examples("README.md"))


def test_the_manual_quotes_the_example_policy():
    (quoted,) = re.findall(r"```toml\n([^`]*)```", (ROOT / "docs/command-line.md").read_text("utf-8"))
    assert quoted in (EXAMPLES / "gate.toml").read_text("utf-8")


def test_the_example_logs_are_their_script_s(tmp_path):
    runpy.run_path(EXAMPLES / "make_runs.py")["write_runs"](tmp_path)
    made, kept = (
        {log.name: log.read_text() for log in top.rglob("*.jsonl")} for top in (tmp_path, EXAMPLES / "runs")
    )
    assert len(made) == 4
    assert made == kept
