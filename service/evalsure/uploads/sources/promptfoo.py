"""promptfoo: `results.results` of its JSON output, with a record for each test, provider and prompt."""

from dataclasses import replace
from typing import Any, cast
from unicodedata import normalize

from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.tables import Source, Table, open_table
from evalsure.tables.column import as_text, trim
from evalsure.tables.formats import unpack
from evalsure.tables.json_files import ArrayTable, is_lines
from evalsure.tables.records import Record, RecordTable, value_at
from evalsure.uploads.files import Files
from evalsure.uploads.form import Form
from evalsure.uploads.layout import Layout
from evalsure.uploads.sources.implied import Implied, score_fields, slim

KEYS = ("testIdx", "promptIdx")

_ERROR = 2
"""The `failureReason` of a test that could not be run, which promptfoo scores as 0."""


class _Results(ArrayTable):
    """With the columns `model`, and `question`: the first test with the same variables and assertions."""

    def __init__(self, found: RecordTable, source: Source) -> None:
        self.rows: list[Record] = []
        prompts, questions = [], dict[str, Any]()
        for result in found.records():
            question = result.get("testIdx")
            if result.get("vars"):
                question = questions.setdefault(as_text([result["vars"], result.get("testCase")]), question)
            model = as_text(value_at(result, ("provider", "label")) or value_at(result, ("provider", "id")))
            row = slim(result, ("namedScores", "vars", "metadata"), source)
            self.rows.append(row | {"model": model, "question": question})
            prompt = as_text(value_at(result, ("prompt", "label")) or result.get("promptId"))
            prompts.append(normalize("NFC", trim(prompt)))
        if len(set(prompts)) > 1:
            for row, prompt in zip(self.rows, prompts, strict=True):
                row["model"] += f" / {prompt}"
        super().__init__(lambda: [self.rows], source)


def fits(layout: Layout) -> bool:
    return layout.takes_scores


def open_log(content: bytes | memoryview, source: Source) -> Table:
    data = unpack(content, source)
    path = "results.results" if bytes(data[:1]) != b"[" and not is_lines(data) else None
    found = open_table(data, replace(source, records=source.records or path))
    if not isinstance(found, RecordTable) or not found.has("testIdx"):
        raise source.unreadable("has no results with a testIdx. Send what promptfoo eval -o FILE.json wrote.")
    return _Results(found, source)


def imply(layout: Layout, form: Form, files: Files) -> Implied:
    for table in files.tables:
        _warn(cast(_Results, table), form)
    models = dict.fromkeys(row["model"] for table in files.tables for row in cast(_Results, table).rows)
    if len(models) > 1 and not (layout.has_models or form.where or "id" in form.texts):
        message = f"This route takes one model, but the results are of {list_some(models)}. Use compare"
        example = quote(f"model={next(iter(models))}")
        raise InvalidInputError("where", f"{message}, or keep one with where, such as {example}.")
    fields = score_fields(form, files, lambda _: ["score"], "score") | {"id": "testIdx"}
    return Implied(files, fields | ({} if files.names else {"model": "model"}))


def _warn(table: _Results, form: Form) -> None:
    name = table.source.quoted
    errors = [row for row in table.rows if row.get("failureReason") == _ERROR]
    if errors and not any(condition.column == "failureReason" for condition in form.where):
        table.warn(
            "incomplete_run",
            f"{len(errors)} test(s) in {name} ended in an error, first for {quote(errors[0]['model'])}, and "
            "count with promptfoo's score of 0. Run them again, or leave them out with "
            "where=failureReason!=2 and unmatched=drop.",
        )
    copies = {as_text(row.get("testIdx")) for row in table.rows if row["question"] != row.get("testIdx")}
    if copies and not form.texts.keys() & {"id", "groups"}:
        table.warn(
            "dependent_rows",
            f"{len(copies)} test(s) in {name} repeat an earlier one, as --repeat makes them, and were taken "
            "as independent. Set id=question and repeats=mean to count each once.",
        )
