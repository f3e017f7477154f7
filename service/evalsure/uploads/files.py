"""A form's files, counted and opened."""

from collections.abc import Sequence

from evalsure.limits import Cost, Limits
from evalsure.stats.errors import InvalidInputError, quote
from evalsure.tables import Budget, Source, Table, Wanted, open_table
from evalsure.uploads.multipart import UploadedFile
from evalsure.uploads.options import READER_OPTIONS, FileOptions


def check_files(
    files: Sequence[UploadedFile], fields: Sequence[str], limits: Limits, *, several: bool
) -> None:
    sent = [file.field for file in files]
    if strays := [field for field in sent if field not in fields]:
        message = f"This form has no file {quote(strays[0])}. Send {' and '.join(fields)}."
        raise InvalidInputError(strays[0], message)
    for field in fields:
        if field not in sent:
            raise InvalidInputError(
                field, f"{field} is missing. Attach a table; with curl: -F {field}=@PATH."
            )
        if sent.count(field) > 1 and not several:
            raise InvalidInputError(
                field, f"{field} takes one table here, not {sent.count(field)}. Send one."
            )
    if several:
        limits.check(Cost(models=len(files)))


def open_files(
    files: Sequence[UploadedFile], options: FileOptions, wanted: Wanted, limits: Limits
) -> list[Table]:
    """The limit on unpacked bytes holds for the files together."""
    reading = {name: getattr(options, name) for name in READER_OPTIONS}
    budget = Budget(limits)
    return [
        open_table(file.content, Source(file.name, file.field, wanted, budget, **reading)) for file in files
    ]
