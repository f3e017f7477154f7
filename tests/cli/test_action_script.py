"""action/gate.sh with the real command, and a stand-in for GitHub's `gh` that records its calls."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs bash")

SCRIPT = Path(__file__).parents[2] / "action" / "gate.sh"
PROGRAMS = {
    "evalsure": f'exec "{sys.executable}" -m evalsure "$@"',
    "gh": """
        [[ $* == *--method* ]] || { printf %s "$EARLIER"; exit; }
        [ -z "$READ_ONLY" ] || { echo 'HTTP 403' >&2; exit 1; }
        { echo "$4 $5"; cat "${7#body=@}"; } > comment
    """,
}


@pytest.fixture
def action(tmp_path):
    for name, code in PROGRAMS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{code}\n")
        (tmp_path / name).chmod(0o755)
    for name, right in {"good": 90, "weak": 88, "poor": 50}.items():
        rows = "".join(f"{at},{int((at * 37 + right) % 100 < right)}\n" for at in range(100))
        (tmp_path / f"{name}.csv").write_text(f"id,value\n{rows}")

    def run(files, policy="", **variables):
        check = '[[checks]]\nname = "quality"\nhigher_is_better = true\nbaseline = "old"\n'
        (tmp_path / "my gate.toml").write_text(f"{policy}\n{check}")
        environment = os.environ | {
            "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_OUTPUT": "output",
            "GITHUB_STEP_SUMMARY": "summary",
            "GITHUB_REPOSITORY": "team/models",
            "GITHUB_JOB": "gate",
            "POLICY": "my gate.toml",
            "FILES": files,
            "COMMENT": "true",
            "PULL_REQUEST": "7",
        }
        done = subprocess.run(
            ["bash", SCRIPT], cwd=tmp_path, env=environment | variables, capture_output=True, text=True
        )
        written = (tmp_path / name for name in ("output", "summary", "comment"))
        texts = {path.name: path.read_text(encoding="utf-8") if path.exists() else None for path in written}
        return SimpleNamespace(code=done.returncode, log=done.stdout + done.stderr, **texts)

    return run


def test_a_pass_is_summarised_and_commented(action):
    done = action("old=poor.csv\n  new=good.csv\n")
    assert (done.code, done.output.split()[0]) == (0, "gate=pass")
    assert "Gate passed" in done.summary
    assert done.comment.startswith(f"POST repos/team/models/issues/7/comments\n{done.summary}")


def test_a_fork_s_token_changes_neither_the_code_nor_the_summary(action):
    done = action("old=good.csv new=poor.csv", READ_ONLY="yes")
    assert (done.code, done.output.split()[0], done.comment) == (1, "gate=fail", None)
    assert "Gate failed" in done.summary
    assert "::notice::" in done.log


def test_a_run_with_no_verdict_replaces_the_earlier_comment(action):
    done = action("old=good.csv new=$(touch${IFS}ran).csv", EARLIER="41")
    assert (done.code, done.output.split()[0]) == (2, "gate=error")
    assert done.comment.startswith(
        "PATCH repos/team/models/issues/comments/41\n### ⚠️ The gate gave no verdict"
    )
    assert "$(touch${IFS}ran).csv: No such file" in done.log


def test_outside_a_pull_request_there_is_no_comment(action):
    done = action("", policy='file = ["old=good.csv", "new=weak.csv"]', PULL_REQUEST="")
    assert (done.code, done.output.split()[0], done.comment) == (3, "gate=inconclusive", None)


def test_an_adaptive_gate_publishes_one_bit(action):
    done = action("old=good.csv new=weak.csv", policy="adaptive = true\nlooks = 3")
    assert (done.code, done.output.split()[0], done.log) == (1, "gate=fail", "Gate: fail\n")
    assert "Gate not passed" in done.summary
    assert not any(character.isdigit() for character in done.summary)
