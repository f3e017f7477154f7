"""`evalsure compare`: the upload form's fields as flags. The pipeline checks them, as it does a form's."""

import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from evalsure.cli.exits import ExitCode
from evalsure.cli.flags import gate, logs, output, reading, rows, what

Text = str | None
Texts = list[str] | None


def compare(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="A table, or one per model: CSV, TSV, JSON Lines, JSON, Parquet, xlsx. Or - for a pipe.",
        ),
    ],
    metric: Annotated[
        Text, what("NAME", "accuracy, macro_f1, roc_auc, mse, … or mean, of per-row scores.")
    ] = None,
    models: Annotated[Texts, what("COLUMNS", "The models' columns. Use commas, or repeat the flag.")] = None,
    y_true: Annotated[Text, what("COLUMN", "The truth. Default: y_true.")] = None,
    higher_is_better: Annotated[
        bool | None, what("", "For mean: a score, or a loss.", "--higher-is-better/--lower-is-better")
    ] = None,
    pos_label: Annotated[Text, what("LABEL", "The positive class.")] = None,
    threshold: Annotated[Text, what("NUMBER", "The models are scores, positive at or above this.")] = None,
    costs: Annotated[Text, what("JSON", "For expected_cost: a matrix, true class by predicted.")] = None,
    baseline: Annotated[Text, gate("MODEL", "Judge every other model against this one.")] = None,
    margin: Annotated[Text, gate("NUMBER", "How much worse is acceptable. Default: 0.")] = None,
    worst_acceptable: Annotated[Text, gate("NUMBER", "The worst value of the metric that may ship.")] = None,
    slices: Annotated[Texts, gate("COLUMNS", "Compare again within each label of these.")] = None,
    alpha: Annotated[Text, gate("NUMBER", "The accepted chance of any false finding. Default: 0.05.")] = None,
    n_resamples: Annotated[Text, gate("COUNT", "For metrics with no closed form. Default: 2000.")] = None,
    seed: Annotated[Text, gate("INTEGER", "The source of all randomness. Default: 0.")] = None,
    design: Annotated[Text, rows("NAME", "test_set (default), resampling or datasets.")] = None,
    groups: Annotated[
        Text, rows("COLUMN", "Rows that share this are dependent: a patient, a prompt.")
    ] = None,
    counts: Annotated[Text, rows("COLUMN", "How often each row occurred.")] = None,
    weights: Annotated[Text, rows("COLUMN", "Each row's importance.")] = None,
    n_train: Annotated[Text, rows("COUNT", "For resampling: training rows per split.")] = None,
    n_test: Annotated[Text, rows("COUNT", "For resampling: test rows per split.")] = None,
    id: Annotated[Text, logs("COLUMN", "Pair rows on this.")] = None,
    value: Annotated[Text, logs("COLUMN", "Each model's result.")] = None,
    model: Annotated[Text, logs("COLUMN", "In a long table: the model's name.")] = None,
    repeats: Annotated[Text, logs("RULE", "For an id that repeats: error (default) or mean.")] = None,
    where: Annotated[Texts, reading("COLUMN=VALUE", "Keep only these rows. Repeatable.")] = None,
    missing: Annotated[Text, reading("RULE", "For a blank cell: error (default), or drop its row.")] = None,
    value_map: Annotated[Texts, reading("TEXT=NUMBER", "Such as C=1,P=0.5,I=0.")] = None,
    delimiter: Annotated[Text, reading("CHARACTER", "Between cells, or tab or space. Detected.")] = None,
    decimal: Annotated[Text, reading("MARK", "A point or a comma. Detected.")] = None,
    date_order: Annotated[Text, reading("ORDER", "dmy, mdy or ymd.")] = None,
    encoding: Annotated[Text, reading("NAME", "UTF-8, UTF-16 and Windows-1252 are detected.")] = None,
    header_row: Annotated[Text, reading("LINE", "The header's line, from 1. Detected.")] = None,
    sheet: Annotated[Text, reading("NAME", "A workbook's sheet, by name or number.")] = None,
    format: Annotated[
        Literal["table", "json", "markdown", "html"], output("FORMAT", "table, json, markdown or html.")
    ] = "table",
    destination: Annotated[
        Path | None, output("PATH", "Write here, not to standard output.", "--output", "-o", dir_okay=False)
    ] = None,
    url: Annotated[Text, output("URL", "Compute on this server.", envvar="EVALSURE_URL")] = None,
    api_key: Annotated[Text, output("KEY", "The server's key.", envvar="EVALSURE_API_KEY")] = None,
) -> None:
    """Compare models on a file of predictions, and gate a release.

    evalsure compare results.csv --metric accuracy --models new,old --baseline old --margin 0.01

    Exit codes: 0 pass (or no gate), 1 fail, 2 bad input, 3 inconclusive, 4 no answer.
    """
    own = ("files", "format", "destination", "url", "api_key")
    fields = {name: given for name, given in context.params.items() if name not in own}
    try:
        from evalsure.cli.comparison import run_comparison

        code = run_comparison(files, fields, format, destination, url, api_key)
    except Exception:
        # Python and Typer would exit with 1, which tells a CI job that the model failed.
        code = ExitCode.NO_ANSWER
        with suppress(OSError):
            traceback.print_exc()
    raise typer.Exit(code)
