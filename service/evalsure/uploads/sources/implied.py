"""What a source makes of a form, and what the harnesses have in common."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.tables import Source, Table
from evalsure.tables.names import loose
from evalsure.tables.records import Record, RecordTable
from evalsure.uploads.files import Files
from evalsure.uploads.form import Form, listed


@dataclass(frozen=True)
class Implied:
    files: Files
    fields: Mapping[str, str]
    """As a form would have them. Those that were sent, or that the route lacks, are passed over."""
    grades: Mapping[str, float] = field(default_factory=dict)
    """Added to `value_map`."""
    guards: Mapping[str, str] = field(default_factory=dict)


def slim(record: Record, kept: Collection[str], source: Source) -> Record:
    """Without the transcripts and other nested fields that the request doesn't name."""
    named = {name.partition(".")[0] for name in source.wanted.all}
    return {
        key: value
        for key, value in record.items()
        if not isinstance(value, dict | list) or key in kept or loose(key) in named
    }


def score_fields(
    form: Form, files: Files, scores_of: Callable[[Any], list[str]], noun: str
) -> dict[str, str]:
    """`value`, and its direction if it is each log's only score. Tasks may call theirs by different names."""
    sent, chosen, is_default = form.options.value, {}, True
    for table in files.tables:
        offered = scores_of(table)
        if not sent and len(offered) != 1:
            found = f"has the {noun}s {list_some(offered)}" if offered else f"names no {noun}"
            raise InvalidInputError(
                "value",
                f"{table.source.quoted} {found}. Set value to the one to use. Where tasks differ, list "
                "several, and each file gives the first that it has.",
            )
        names = listed([sent], table.names.__contains__) if sent else offered
        chosen[table] = table.find(next(filter(table.has, names), names[0]), "value")
        is_default &= [table.names[chosen[table]]] == offered
    if not sent:
        _check_one_score_a_task({table: table.names[at] for table, at in chosen.items()}, noun)
    value = sent or " or ".join(sorted({table.names[at] for table, at in chosen.items()}))
    for table, position in chosen.items():
        cast(RecordTable, table).add_alias(value, position)
    return {"value": value} | ({"higher_is_better": "true"} if is_default else {})


def _check_one_score_a_task(scores: Mapping[Table, str], noun: str) -> None:
    firsts: dict[str | None, Table] = {}
    for table, score in scores.items():
        if scores[first := firsts.setdefault(table.constants.get("task"), table)] != score:
            raise InvalidInputError(
                "value",
                f"{first.source.quoted} has the {noun} {quote(scores[first])}, but {table.source.quoted} has "
                f"{quote(score)} for the same task. Score both runs alike; or if these are one {noun} under "
                "two names, list both in value.",
            )


def task_fields(form: Form, files: Files, models: Mapping[Table, str]) -> dict[str, str]:
    """`tasks` if there are several. A model has one log of each, unless the form combines repeats."""
    seen: dict[tuple[str | None, str], Table] = {}
    for table in files.tables:
        task = table.constants.get("task", "")
        other = seen.setdefault((models.get(table), task), table)
        if task and other is not table and form.options.repeats == "error":
            raise InvalidInputError(
                "file",
                f"{other.source.quoted} and {table.source.quoted} are two runs of the task "
                f"{quote(task)} by one model. Send one of them; or if the models differ, give each in names.",
            )
    is_suite = len({task for _, task in seen}) > 1 and form.values.get("design", "test_set") == "test_set"
    return {"tasks": "task"} if is_suite else {}
