"""The commands in docs/recipes.md, run on logs in the shape that the harnesses write."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.forms import jsonl, ok, refused

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
HARNESS_COMPARE, HARNESS_MEAN, INSPECT_LOGS, INSPECT_TABLE = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
MODELS = ("base", "tuned")
GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}


def form_of(command, folder):
    _, url, *words = shlex.split(command.replace("\\\n", ""))
    assert set(words[::2]) == {"-F"}
    files, fields = {}, {}
    for name, value in (word.split("=", 1) for word in words[1::2]):
        if name == "file":
            path, _, filename = value.removeprefix("@").partition(";filename=")
            files[filename or Path(path).name] = folder[path]
        else:
            fields[name] = value
    return url.removeprefix("localhost:8000/v1/").removesuffix("/upload"), files, fields


def run(command, folder):
    route, files, fields = form_of(command, folder)
    return ok(route, files, **fields)


def harness_log(right, order):
    return jsonl(
        {
            "doc_id": doc_id,
            "doc": {"question": f'How many, if "{doc_id}"?\n', "answer": "… #### 18"},
            "target": "18",
            "arguments": {"gen_args_0": {"arg_0": "Question: " * 300, "arg_1": {"until": ["\n\n"]}}},
            "resps": [["It is 18."]],
            "filtered_resps": ["18" if score else "[invalid]"],
            "filter": name,
            "metrics": ["exact_match"],
            "doc_hash": f"{doc_id:064x}",
            "exact_match": score,
        }
        for name in ("strict-match", "flexible-extract")
        for doc_id in order
        for score in [float(right[doc_id] or name == "flexible-extract")]
    )


def test_lm_evaluation_harness(api, rng):
    right = {model: rng.random(80) < 0.6 for model in MODELS}
    folder = {f"{m}/samples_gsm8k.jsonl": harness_log(right[m], rng.permutation(80).tolist()) for m in MODELS}
    assert run(HARNESS_COMPARE, folder) == api.ok(
        "compare", models=right, higher_is_better=True, baseline="base"
    )
    assert run(HARNESS_MEAN, folder)["metrics"] == api.ok("metrics/mean", values=right["tuned"])["metrics"]
    route, files, fields = form_of(HARNESS_COMPARE, folder)
    refused(route, files, "differ in 'filter'", "filter=strict-match", **fields | {"where": ""})


@pytest.fixture
def grades(rng):
    return {model: rng.choice(list(GRADES), (30, 4)) for model in MODELS}


@pytest.fixture
def averaged(api, grades):
    means = {model: np.vectorize(GRADES.get, [float])(found).mean(axis=1) for model, found in grades.items()}
    return api.ok("compare", models=means, higher_is_better=True, baseline="base")


def test_inspect_logs(grades, averaged):
    def log(model):
        samples = [
            {
                "id": question + 1,
                "epoch": epoch + 1,
                "input": "Which?",
                "messages": [{"role": "user", "content": "Which?"}],
                "scores": {"match": {"value": str(grade), "answer": "B", "history": []}},
                "metadata": {},
            }
            for (epoch, question), grade in np.ndenumerate(grades[model].T)
        ]
        reductions = [{"scorer": "match", "samples": [{"value": 0.5, "sample_id": 1}]}]
        whole = {"version": 2, "eval": {"model": model}, "samples": samples, "reductions": reductions}
        return json.dumps(whole, indent=2)

    assert run(INSPECT_LOGS, {f"{model}.json": log(model) for model in MODELS}) == averaged


def test_inspect_table(grades, averaged):
    frame = pd.DataFrame(
        {
            "model": model,
            "id": str(question),
            "epoch": epoch + 1,
            "input": "Which,\nand why?",
            "score_match": grade,
        }
        for model in MODELS
        for (question, epoch), grade in np.ndenumerate(grades[model])
    )
    assert run(INSPECT_TABLE, {"samples.csv": frame.to_csv()}) == averaged


@pytest.mark.parametrize("writer", ["to_parquet", "to_csv"])
def test_dataframe(api, rng, live_server, capsys, writer):
    columns = {name: rng.choice(["cat", "dog"], 50).tolist() for name in ("y_true", "new", "old")}
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    scope = {"frame": pd.DataFrame(columns, index=rng.permutation(50)).astype({"y_true": "category"})}
    exec(code.replace("http://localhost:8000", live_server).replace("to_parquet", writer), scope)
    truth = columns.pop("y_true")
    expected = api.ok("compare", y_true=truth, models=columns, metric="accuracy", baseline="old", margin=0.01)
    assert scope["result"] == expected
    assert capsys.readouterr().out.startswith(expected["gate"])
