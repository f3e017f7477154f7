"""The form's own fields, which say how to read the files."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class FileOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    where: list[str] = Field(
        [],
        description="`column=value`: keep only those rows. Repeat it for more columns, all of which must "
        "match, or for more values of one column, any of which may.",
    )
    missing: Literal["error", "drop"] = Field(
        "error", description="`drop` leaves out rows with a blank in a used column, and warns."
    )
    id: str | None = Field(None, description="The column that identifies an example.")
    value: str | None = Field(
        None, description="With one file per model, or with `model`: the column of the models' results."
    )
    model: str | None = Field(None, description="In one long table: the column that names the model.")
    repeats: Literal["error", "mean"] = Field(
        "error", description="`mean` averages the rows that share an `id`, such as epochs of one question."
    )
    value_map: list[str] = Field(
        [], description="`text=number` pairs for number columns, such as `C=1,P=0.5,I=0`."
    )
    delimiter: str | None = Field(
        None, description="The character between cells, or `tab` or `space`. Detected if left out."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark. Detected if left out.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year in dates such as 03/04/2025."
    )
    encoding: str | None = Field(
        None,
        description="The text encoding, such as `shift_jis`. UTF-8, UTF-16 and Windows-1252 are detected.",
    )
    header_row: int | None = Field(
        None, ge=1, le=1_000_000, description="The line of the header, counted from 1. Detected if left out."
    )
    sheet: str | None = Field(
        None,
        description="A workbook's sheet, by name or by number from 1; or the key of a JSON object under "
        "which the records are.",
    )


READER_OPTIONS = ("delimiter", "decimal", "date_order", "encoding", "header_row", "sheet")
