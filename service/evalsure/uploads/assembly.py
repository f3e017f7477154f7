"""From a form and its files to the body of the JSON route."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalsure.limits import Limits
from evalsure.schemas.columns import Kind
from evalsure.stats.errors import Fault, FieldPath, InvalidInputError, list_some, quote
from evalsure.stats.results import distinct
from evalsure.tables import Table, release_memory
from evalsure.uploads.conversion import Stack, convert
from evalsure.uploads.files import check_files, open_files
from evalsure.uploads.form import Form, check_values, parse_form
from evalsure.uploads.frame import Frame
from evalsure.uploads.layout import Layout
from evalsure.uploads.multipart import UploadedFile
from evalsure.uploads.needs import Need, deciding_fields, needs_of, wanted_columns
from evalsure.uploads.pairing import read_paired
from evalsure.uploads.places import Places
from evalsure.uploads.upload import Arrays, Origin, Upload


def assemble(
    layout: Layout, fields: Sequence[tuple[str, str]], files: Sequence[UploadedFile], limits: Limits
) -> Upload:
    form = parse_form(fields, layout.fields, layout.options)
    check_values(layout.request, form.values)
    check_files(files, layout.file_fields, limits, several=layout.has_models)
    is_long = layout.has_models and bool(len(files) > 1 or form.options.value or form.options.model)
    tables = open_files(files, form.options, wanted_columns(layout, form, is_long=is_long), limits)
    needs = needs_of(layout, form, tables[0].has, is_long=is_long)
    if not needs:
        arrays = _row_count(layout, tables[0], form)
    elif deciding := deciding_fields(layout, form, needs, tables[0].has):
        arrays = _with_or_without(deciding, layout, tables, needs, form)
    else:
        arrays = _read(layout, tables, needs, form, is_long=is_long)
    release_memory()
    body: dict[str, Any] = dict(form.values)
    for path, value in arrays.values.items():
        _put(body, path, value)
    matrices = [need.names for need in needs if need.is_matrix]
    if "feature_names" in layout.fields and matrices and "feature_names" not in body:
        widths = {value.shape[1] for value in arrays.values.values() if getattr(value, "ndim", 0) == 2}
        body |= {"feature_names": list(matrices[0])} if widths == {len(matrices[0])} else {}
    caveats = [caveat for table in tables for caveat in table.caveats]
    return Upload(body, distinct([*caveats, *arrays.caveats]), arrays.origins)


def _read(layout: Layout, tables: list[Table], needs: list[Need], form: Form, *, is_long: bool) -> Arrays:
    limits = tables[0].source.budget.limits
    if (n_named := sum(len(need.path) > 1 for need in needs)) > 2 * limits.max_models:
        raise limits.exceeded("max_models", f"The form names {n_named:,} columns", "Send a shortlist.")
    if is_long or form.options.id or form.options.repeats == "mean":
        return read_paired(tables, needs, form, is_long=is_long)
    stacks = [stack for table in tables for stack in _stacks(layout, table, needs, form)]
    values, caveats = convert(stacks, form)
    origins = {s.path: Origin(s.need.field, s.need.names, Places(s.columns[:1])) for s in stacks}
    return Arrays(values, origins, caveats)


def _stacks(layout: Layout, table: Table, needs: list[Need], form: Form) -> Iterator[Stack]:
    whole = Frame.read(table, needs, form)
    # Where columns are not paired, a blank in one says nothing about the cell beside it.
    is_unpaired = getattr(layout.request, "unpaired", False)
    part = (table.source.form_field,) if layout.parts else ()
    for frame in [whole.only([need]) for need in needs] if is_unpaired else [whole]:
        for need, columns in frame.keep(frame.complete_rows(form)).columns.items():
            yield Stack((*part, *need.path), need, [columns])


def _with_or_without(
    fields: list[str], layout: Layout, tables: list[Table], needs: list[Need], form: Form
) -> Arrays:
    """A column such as y_true is read unasked only where the others make no sense without it."""
    try:
        arrays = _read(layout, tables, needs, form, is_long=False)
    except InvalidInputError:
        needs = needs_of(layout, form, tables[0].has, is_long=False, also=fields)
        return _read(layout, tables, needs, form, is_long=False)
    tables[0].warn(
        "unused_column",
        f"The column {quote(fields[0])} was not read, so {list_some(need.names[0] for need in needs)} were "
        f"taken as numbers, not as labels. If they are predicted labels, set {fields[0]}={fields[0]}.",
    )
    return arrays


def _row_count(layout: Layout, table: Table, form: Form) -> Arrays:
    """With no column in use, a file can still say how many rows there are to split."""
    is_free = "n" in layout.fields and not any("n" in choice.fields for choice in layout.request.forms)
    countable = [name for name in table.names if name]
    if is_free and "n" not in form.values and countable:
        frame = Frame.read(table, [Need(("n",), "file", (countable[0],), Kind.NAMES)], form)
        for name in filter(table.has, layout.per_row):
            table.warn(
                "unused_column", f"The column {quote(name)} was not read. To use it, set {name}={name}."
            )
        return Arrays({("n",): len(frame)}, {}, ())
    rivals = [name for choice in layout.request.forms for name in choice.fields if name in form.values]
    instead = f", in place of {' and '.join(rivals)}" if rivals else ""
    message = (
        f"The form uses no column of {quote(table.source.name)}. Set {' or '.join(layout.per_row)}{instead}. "
        f"Its columns are {list_some(countable)}."
    )
    raise InvalidInputError.of(Fault((name,), message) for name in [next(iter(layout.per_row)), *rivals])


def _put(body: dict[Any, Any], path: FieldPath, value: object) -> None:
    for step in path[:-1]:
        body = body.setdefault(step, {})
    body[path[-1]] = value
