"""lm-evaluation-harness: `samples_TASK_TIME.jsonl`, with a record for each question and answer filter."""

import re

from evalsure.stats.errors import InvalidInputError
from evalsure.tables import Source, Table, open_table
from evalsure.tables.records import RecordTable
from evalsure.uploads.files import Files, base_name
from evalsure.uploads.form import Form
from evalsure.uploads.layout import Layout
from evalsure.uploads.sources.implied import Implied, score_fields, task_fields

KEYS = ("doc_id", "filter")

_NAME = re.compile(r"samples_(.+?)(?:_\d{4}-\d\d-\d\dT[\d:-]+(?:\.\d+)?)?\.jsonl?(?:\.gz)?")
_LOSS = re.compile(r"perplexity|bits_per_byte|brier|(?:\b|_)(?:ter|wer|cer|loss|mse|mae)(?:\b|_)")
_GUARDS = {
    "filter": "Keep the same filter in every file with where, such as filter=strict-match.",
    "doc_hash": "So the runs had different questions. Run every model on one version of the task.",
}


def fits(layout: Layout) -> bool:
    return layout.takes_scores


def open_log(content: bytes | memoryview, source: Source) -> Table:
    table = open_table(content, source)
    if not isinstance(table, RecordTable) or not table.has("doc_id"):
        raise source.unreadable(
            "has no records with a doc_id, so it is no log of lm-eval's samples. Run lm_eval with "
            "--log_samples, and send the files samples_TASK_TIME.jsonl."
        )
    if named := _NAME.fullmatch(base_name(source.name)):
        table.add_constant("task", named[1])
    return table


def imply(layout: Layout, form: Form, files: Files) -> Implied:
    renamed = [table for table in files.tables if not table.constants]
    if 0 < len(renamed) < len(files.tables):
        message = f"The name of {renamed[0].source.quoted} doesn't give its task, as the others do."
        raise InvalidInputError("file", f"{message} Keep lm-eval's name for it: samples_TASK_TIME.jsonl.")
    is_by_file = layout.has_models and not form.options.model
    if is_by_file and not files.names and len({table.constants.get("task") for table in files.tables}) > 1:
        message = "lm-eval's logs don't say which model they are of. Give the model of each file in names."
        raise InvalidInputError("names", message)
    fields = task_fields(form, files, files.models() if is_by_file else {})
    fields |= score_fields(form, files, _metrics, "metric") | {"id": "doc_id" if renamed else "task,doc_id"}
    if _LOSS.search(fields["value"]):
        fields.pop("higher_is_better", None)
    guards = {name: cure for name, cure in _GUARDS.items() if all(table.has(name) for table in files.tables)}
    return Implied(files, fields, guards=guards)


def _metrics(table: RecordTable) -> list[str]:
    named = next(table.records()).get("metrics")
    return list(map(str, named)) if isinstance(named, list) else []
