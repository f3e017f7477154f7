"""`evalsure gate`, holds, and a test set that is used again."""

import json
from pathlib import Path

import pytest

CANCER = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"
TOP = 'models = ["logistic", "tree"]\nbaseline = "tree"\n'
ACCURACY = '[[checks]]\nname = "accuracy"\nmetric = "accuracy"\nmargin = 0.02\n'
RECALL = '[[checks]]\nname = "recall"\nmetric = "recall"\npos_label = "malignant"\n'
PAIR = ["compare", CANCER, "--metric", "accuracy", "--models", "logistic,tree"]


@pytest.fixture
def gate(evalsure, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(policy, *words):
        Path("gate.toml").write_text(policy, encoding="utf-8")
        return evalsure("gate", "gate.toml", *words)

    return run


@pytest.mark.parametrize("format", ["table", "json", "markdown", "html", "gate"])
@pytest.mark.parametrize(
    ("recall", "code"),
    [("margin = 0.2", 0), ("margin = 0.2\nworst_acceptable = 0.9999", 1), ("margin = 0", 3)],
)
def test_every_format_gives_the_gate_s_code_here_and_on_a_server(gate, live_server, format, recall, code):
    policy, words = TOP + ACCURACY + RECALL + recall, [CANCER, "--format", format]
    here, there = gate(policy, *words), gate(policy, *words, "--url", live_server)
    assert (here.exit_code, there.exit_code, here.stderr) == (code, code, "")
    assert here.stdout_bytes == there.stdout_bytes


def test_a_check_is_what_compare_gives_and_what_blocks_comes_first(gate, evalsure):
    result = json.loads(gate(TOP + ACCURACY + RECALL, CANCER, "--format", "json").stdout)
    alone = evalsure(*PAIR, "--baseline", "tree", "--margin", "0.02", "--format", "json")
    assert result["checks"][0]["result"] == json.loads(alone.stdout)
    lines = [line.split()[:2] for line in gate(TOP + ACCURACY + RECALL, CANCER).stdout.splitlines()]
    assert lines.index(["recall", "inconclusive"]) + 1 == lines.index(["accuracy", "pass"])


def test_a_policy_s_own_paths_start_from_its_folder(evalsure, tmp_path):
    (tmp_path / "rows.csv").write_bytes(CANCER.read_bytes())
    (tmp_path / "gate.toml").write_text(f'\ufefffile = "rows.csv"\n{TOP}{ACCURACY}', encoding="utf-8")
    assert evalsure("gate", tmp_path / "gate.toml", "--format", "gate").stdout == "pass\n"


def test_flags_add_to_a_policy_and_tables_are_pairs(gate):
    policy = f'{ACCURACY}where = {{ y_true = "benign" }}'
    done = gate(policy, CANCER, "--models", "logistic,tree", "--baseline", "tree", "--format", "json")
    assert json.loads(done.stdout)["checks"][0]["result"]["n"] == 143


@pytest.mark.parametrize(
    ("policy", "words", "said"),
    [
        (TOP + ACCURACY + RECALL + "margin = -1", [], "gate.toml, check 'recall', margin: "),
        (TOP + ACCURACY + RECALL + "marign = 0.1", [], "gate.toml, check 'recall', marign: "),
        (TOP + ACCURACY + RECALL + 'slices = "region"', [], "gate.toml, check 'recall', slices: "),
        (TOP + ACCURACY + '[[checks]]\nmetric = "mcc"', [], "gate.toml, check 2, name: "),
        (TOP + ACCURACY + RECALL + 'baseline = ""', [], "gate.toml, check 'recall', baseline is empty"),
        (
            TOP + ACCURACY + RECALL + "margin = 0.1\nrelative_margin = 0.1",
            [],
            "gate.toml, check 'recall', relative_margin, margin: ",
        ),
        (TOP + "alhpa = 0.1\n" + ACCURACY, [], "gate.toml, alhpa: "),
        (TOP + ACCURACY, ["--alpha", "2"], "--alpha: "),
        (TOP + ACCURACY, ["--baseline", "logistic"], "gate.toml sets baseline, and so does --baseline"),
        (TOP + ACCURACY, ["-o", "gate.toml"], "would overwrite"),
        (TOP, [], "gate.toml has no checks"),
        (TOP + ACCURACY.replace("[[checks]]", "[checks]"), [], "gate.toml has no checks"),
        (TOP + ACCURACY + "margin = 0.5", [], "gate.toml is not a policy in TOML"),
    ],
)
def test_an_error_names_the_check_and_the_key(gate, policy, words, said):
    done = gate(policy, CANCER, *words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_policy_without_its_files_says_so(gate):
    done = gate(TOP + ACCURACY)
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert "No FILE was given" in done.stderr


def test_the_terminal_opens_with_a_hold_or_the_lack_of_a_gate_and_shows_the_inputs(evalsure):
    assert "no gate was asked for" in evalsure(*PAIR).stdout.splitlines()[0]
    done = evalsure(*PAIR, "--baseline", "tree", "--margin", "0.9")
    headline, cause, *rest = done.stdout.splitlines()
    assert (done.exit_code, headline) == (3, "Gate inconclusive: held by wide_margin")
    assert "margin" in cause.split(".")[0]
    assert any("breast_cancer.csv (228 rows, SHA-256" in line and "logistic, tree" in line for line in rest)


@pytest.mark.parametrize("format", [[], ["--format", "gate"], ["--format", "markdown"]])
def test_adaptive_gives_one_bit(evalsure, format):
    def said(worst):
        done = evalsure(
            *PAIR[:-1], "tree", "--worst-acceptable", worst, "--adaptive", "--looks", "2", *format
        )
        return done.exit_code, done.stdout, done.stderr

    assert said(0.93) == said(0.999) != said(0.5)
    assert (said(0.93)[0], said(0.5)[0]) == (1, 0)
    assert not any(character.isdigit() for character in said(0.5)[1])


def test_the_keeper_of_an_adaptive_test_set_may_ask_for_everything(gate):
    done = gate(TOP + ACCURACY + RECALL + "adaptive = true", CANCER, "--format", "json")
    assert (done.exit_code, json.loads(done.stdout)["gate"]) == (1, "inconclusive")
    assert gate(TOP + ACCURACY + RECALL + "adaptive = true", CANCER).stdout == "fail\n"


def test_an_adaptive_error_quotes_no_row(evalsure):
    words = [
        "compare",
        CANCER,
        "--metric",
        "mse",
        "--models",
        "tree_p",
        "--worst-acceptable",
        "1",
        "--adaptive",
    ]
    assert "malignant" in evalsure(*words, "--format", "table").stderr
    done = evalsure(*words)
    assert (done.exit_code, "malignant" in done.stderr) == (2, False)
    assert done.stderr.startswith("error: --y-true: ")
    assert "50" in evalsure(*PAIR, "--baseline", "tree", "--adaptive", "--looks", "60").stderr
