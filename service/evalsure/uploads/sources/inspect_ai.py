"""Inspect: a log of one task and model, with a sample for each question and epoch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.tables import Source, Table
from evalsure.tables.encoding import as_utf8
from evalsure.tables.formats import is_zip, unpack
from evalsure.tables.json_archive import JsonArchive
from evalsure.tables.json_document import ARRAYS
from evalsure.tables.json_files import ArrayTable, load_document
from evalsure.tables.records import Record
from evalsure.uploads.files import Files
from evalsure.uploads.form import Form
from evalsure.uploads.layout import Layout
from evalsure.uploads.sources.implied import Implied, score_fields, slim, task_fields

KEYS = ("id", "epoch", "scores")

# As Inspect's own value_to_float. The letters are correct, partial, incorrect and no answer.
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "yes": 1, "no": 0, "true": 1, "false": 0}
_NO_LOG = "is no Inspect log, with a task, a model and samples. Send the .eval or .json file of a run."


class _Log(ArrayTable):
    """Each scorer is a column, which is blank where the sample ended in an error."""

    def __init__(self, header: Mapping[str, Any], samples: Iterable[Any], source: Source) -> None:
        rows: dict[str, Record] = {}
        self.scorers: dict[str, None] = {}
        for sample in samples:
            if not isinstance(sample, dict) or not isinstance(scores := sample.get("scores") or {}, dict):
                raise source.unreadable(_NO_LOG)
            values = {name: score.get("value") for name, score in scores.items() if isinstance(score, dict)}
            self.scorers |= dict.fromkeys(values)
            row = slim(sample, ("scores", "metadata", "model_usage"), source)
            row["question"] = f"{header['eval']['task']}/{row.get('id')}"
            # A sample that was run again stands twice, and the later one counts.
            rows[repr((row.get("id"), row.get("epoch")))] = row | (
                {"scores": {}} if sample.get("error") else values
            )
        if not rows:
            status = quote(header.get("status"))
            raise source.unreadable(f"has no samples; its status is {status}. Run it again, logging samples.")
        self._rows = list(rows.values())
        super().__init__(lambda: [self._rows], source)
        for name in ("task", "model"):
            self.add_constant(name, header["eval"][name])
        for name in self.scorers:
            self.reaches(name)

    def _places(self, records: Sequence[int]) -> list[str]:
        rows = [self._rows[record] for record in records]
        return [f"sample {quote(row.get('id'))}, epoch {quote(row.get('epoch'))}" for row in rows]


def fits(layout: Layout) -> bool:
    return layout.takes_scores


def open_log(content: bytes | memoryview, source: Source) -> Table:
    data = unpack(content, source)
    if is_zip(data):
        return _from_archive(JsonArchive(data, source), source)
    log = _checked(load_document(as_utf8(data, source), source), source)
    return _Log(log, _listed(log.get("samples")), source)


def _from_archive(archive: JsonArchive, source: Source) -> _Log:
    """The summaries have the scores. Whole samples are unpacked only for a field that those lack."""
    # A run that was killed has only the header that it began with.
    found = [name for name in ("header.json", "_journal/start.json") if name in archive.names]
    header = _checked(archive.load(found[0]) if found else None, source)
    samples = [name for name in archive.names if name.startswith("samples/") and name.endswith(".json")]
    summaries = _listed(archive.load("summaries.json")) if "summaries.json" in archive.names else []
    if len(summaries) >= max(len(samples), 1):
        log, named = _Log(header, summaries, source), source.wanted.named
        # A summary cuts input and target short.
        if not samples or all(name not in ("input", "target") and log.reaches(name) for name in named):
            return log
    return _Log(header, map(archive.load, samples), source)


def _checked(header: Any, source: Source) -> Mapping[str, Any]:
    run = header.get("eval") if isinstance(header, Mapping) else None
    if not isinstance(run, Mapping) or not all(isinstance(run.get(name), str) for name in ("task", "model")):
        raise source.unreadable(_NO_LOG)
    status = "invalidated" if header.get("invalidated") else header.get("status", "started")
    if status != "success":
        source.warn(
            "incomplete_run",
            f"The run of {quote(run['model'])} on {quote(run['task'])} in {source.quoted} is not "
            f"complete: its status is {quote(status)}. The samples that it lacks may be the hard ones. "
            "Finish it with inspect eval-retry.",
        )
    return {"status": status, "eval": run, "samples": header.get("samples")}


def _listed(samples: Any) -> Any:
    return samples if isinstance(samples, ARRAYS) else []


def imply(layout: Layout, form: Form, files: Files) -> Implied:
    models = {table: files.names.get(table, table.constants["model"]) for table in files.tables}
    if not layout.has_models and len(named := dict.fromkeys(models.values())) > 1:
        message = f"This route takes one model, but the logs are of {list_some(named)}."
        raise InvalidInputError("file", f"{message} Send those of one, or use compare.")
    fields = task_fields(form, files, models) | score_fields(
        form, files, lambda log: [*log.scorers], "scorer"
    )
    fields |= {} if files.names else {"model": "model"}
    metrics = {form.values.get("metric"), *form.values.get("metrics", ())}
    # These metrics count the attempts at a question themselves.
    if "queries" in form.columns or metrics & {"pass_at_k", "all_at_k"}:
        fields |= {"id": "task,id,epoch", "queries": "question"}
    else:
        fields |= {"id": "task,id", "repeats": "mean"}
    return Implied(files, fields, grades=_GRADES)
