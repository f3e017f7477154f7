"""Logs in the shapes that the harnesses write. `make harnesses` checks against the real tools."""

import io
import json

from evalsure.tables.json_archive import zipfile
from tests.forms import jsonl

STAMP = "2026-03-04T10-00-00.123456"


def lm_eval_log(scores, *, metrics=("acc",), filters=("none",), version=""):
    """The first metric and filter hold the scores, and any other holds 1."""
    return jsonl(
        {
            "doc_id": at,
            "doc": {"question": f'How many, if "{at}"?\n', "subject": "ab"[at % 2]},
            "resps": [["It is 18."]],
            "filter": name,
            "metrics": list(metrics),
            "doc_hash": f"{version}{at:064x}",
        }
        | {metric: float(score if (metric, name) == (metrics[0], filters[0]) else 1) for metric in metrics}
        for name in filters
        for at, score in enumerate(scores)
    )


def inspect_log(model, grades, *, task="quiz", status="success", scorers=("match",)):
    """`grades` has a list of epochs for each question. None is a sample that ended in an error."""
    samples = [
        {
            "id": question + 1,
            "epoch": epoch + 1,
            "input": "Which?",
            "messages": [{"role": "user", "content": "Which? " * 200}],
            "output": {"usage": {"output_tokens": 10 + question}},
            "scores": {name: {"value": grade, "answer": "B"} for name in scorers if grade is not None},
            "metadata": {"topic": "ab"[question % 2]},
        }
        | ({"error": {"message": "Timed out"}} if grade is None else {})
        for question, epochs in enumerate(grades)
        for epoch, grade in enumerate(epochs)
    ]
    return {"version": 2, "status": status, "eval": {"task": task, "model": model}, "samples": samples}


def inspect_archive(log, compression=zipfile.ZIP_ZSTANDARD, *, is_closed=True):
    header, sink = {key: log[key] for key in ("version", "status", "eval")}, io.BytesIO()
    members = {"_journal/start.json": {"version": 2, "eval": log["eval"]}}
    members |= {f"samples/{sample['id']}_epoch_{sample['epoch']}.json": sample for sample in log["samples"]}
    if is_closed:
        kept = ("id", "epoch", "scores", "metadata")
        members["summaries.json"] = [{key: sample[key] for key in kept} for sample in log["samples"]]
        members["header.json"] = header
    with zipfile.ZipFile(sink, "w", compression) as archive:
        for name, document in members.items():
            archive.writestr(name, json.dumps(document))
    return sink.getvalue()


def promptfoo_results(scores, prompts=("ask",)):
    """`scores` is by the provider's id and label. Under any prompt but the first, every score is 1."""
    return [
        {
            "testIdx": test,
            "promptIdx": at,
            "provider": {"id": provider, "label": label},
            "prompt": {"raw": "Answer {{q}}", "label": prompt},
            "vars": {"q": f"question {test}"},
            "response": {"output": "Yes", "tokenUsage": {"total": 7}},
            "score": 1 if at else float(score),
            "failureReason": 0,
            "latencyMs": 100 + test,
            "namedScores": {"tone": 0.25},
        }
        for (provider, label), own in scores.items()
        for at, prompt in enumerate(prompts)
        for test, score in enumerate(own)
    ]


def promptfoo_output(results):
    return json.dumps(
        {"evalId": "e", "results": {"version": 3, "prompts": [{"raw": "x"}], "results": results}}, indent=2
    )
