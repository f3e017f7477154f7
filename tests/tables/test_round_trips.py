"""Random tables, written in random dialects, are read back exactly."""

import csv
import gzip
import io
import json
import random
from decimal import Decimal

import pytest

from evalsure.tables import read_labels, read_matrix, read_numbers
from tests.forms import jsonl, parquet, xlsx

WORDS = [
    "cat",
    "NA",
    "None",
    "007",
    "7",
    "a,b",
    "x;y",
    'say "hi"',
    "two\nlines",
    "é",
    "a\tb",
    "1.5",
    "€ 5",
    "a|b",
]
NAMES = ["loss", "label", "note"]


def random_table(random):
    n_rows = random.randint(1, 40)
    # 0.0025 shows the decimal mark. Without such a cell a column can be ambiguous.
    numbers = [Decimal("0.0025")] + [
        Decimal(random.randint(-(10**9), 10**9)).scaleb(-random.randint(0, 9)) for _ in range(n_rows)
    ]
    labels = ["word", *random.choices(WORDS, k=n_rows)]
    rows = list(zip(numbers, labels, random.choices([*WORDS, ""], k=n_rows + 1), strict=True))
    random.shuffle(rows)
    return [dict(zip(NAMES, row, strict=True)) for row in rows]


def as_delimited(rows, random):
    delimiter, ending = random.choice(",;\t|"), random.choice(["\n", "\r\n", "\r"])
    mark = random.choice(".,")
    spacer = random.choice(["", "", " ", "\u00a0", "'", ".,".replace(mark, "")])
    percent, index = random.random() < 0.2, random.random() < 0.3
    order = random.sample(NAMES, 3)

    def number(value):
        text = f"{value.scaleb(2) if percent else value:,f}".translate({ord(","): spacer, ord("."): mark})
        return text + "%" * percent

    lines = [[random.choice([str, str.upper, " {} ".format])(name) for name in order]]
    lines += [[number(row[name]) if name == "loss" else row[name] for name in order] for row in rows]
    if index:
        lines = [[str(at - 1) if at else "", *line] for at, line in enumerate(lines)]
    for _ in range(random.randint(0, 3)):
        lines.insert(random.randint(1, len(lines)), random.choice([[], [""] * len(lines[0])]))
    titles = random.choice([[], [], [["Results, run 3"], []], [["Model", "m1"], ["Seed", "7"]]])
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    written = []
    for line in titles + lines:
        sink = io.StringIO()
        csv.writer(sink, delimiter=delimiter, quoting=quoting).writerow(line)
        written.append(sink.getvalue().removesuffix("\r\n"))
    text = f"sep={delimiter}{ending}" * (random.random() < 0.15) + ending.join(written)
    text += random.choice(["", ending, ending * 3])
    return text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]))


def as_records(rows, random):
    records = [dict(random.sample(list((row | {"loss": float(row["loss"])}).items()), 3)) for row in rows]
    text = random.choice([jsonl, json.dumps, lambda found: json.dumps({"run": 1, "rows": found}, indent=2)])
    return text(records).encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))


def as_parquet(rows, random):
    columns = {name: [float(row[name]) if name == "loss" else row[name] for row in rows] for name in NAMES}
    return parquet(columns, row_group_size=random.randint(1, 50), use_dictionary=random.random() < 0.5)


def as_xlsx(rows, random):
    margin = [None] * random.randint(0, 2)
    lines = [NAMES, *([float(row["loss"]), row["label"], row["note"]] for row in rows)]
    lines.insert(random.randint(1, len(lines)), [])
    titles = random.choice([[], [[]], [["Results"], []]])
    return xlsx(notes=[["Read me"]], data=[margin + line for line in titles + lines])


@pytest.mark.parametrize(
    ("write", "n_tables"), [(as_delimited, 250), (as_records, 60), (as_parquet, 40), (as_xlsx, 25)]
)
def test_random_tables_are_read_back_exactly(read, write, n_tables):
    for seed in range(n_tables):
        source = random.Random(seed)
        rows = random_table(source)
        content = write(rows, source)
        loss, label = read(gzip.compress(content) if source.random() < 0.2 else content, "loss", "label")
        (labels,), _ = read_labels([[label]])
        assert read_numbers(loss, {}).tolist() == [float(row["loss"]) for row in rows], seed
        assert labels.levels[labels.codes].tolist() == [row["label"] for row in rows], seed


@pytest.mark.parametrize("spell", [repr, lambda value: repr(value).replace(".", ","), "{:.18e}".format])
def test_every_bit_of_a_double_survives_text(read, rng, spell):
    values = (rng.normal(size=2000) * 10.0 ** rng.integers(-300, 300, 2000)).tolist()
    (column,) = read("loss\n" + "\n".join(map(spell, values)), "loss")
    assert read_numbers(column, {}).tolist() == values


def test_a_long_file_with_line_breaks_in_cells_is_read_across_blocks(read):
    n_rows = 120_000
    text = "note,loss\n" + "".join(f'"first, line\nsecond ""line"" of row {i}",{i}\n' for i in range(n_rows))
    (column,) = read(text, "loss")
    assert read_numbers(column, {}).tolist() == list(range(n_rows))
    assert column.places([n_rows - 1]) == [f"line {2 * n_rows} of 'rows'"]


@pytest.mark.parametrize("width", [100, 300])
def test_a_wide_file_is_read_across_blocks(read, rng, width):
    values, names = rng.integers(10**6, size=(600, width)), [f"c{at}" for at in range(width)]
    text = "\n".join(",".join(map(str, row)) for row in [names, *values.tolist()])
    assert (read_matrix(read(text, *names), {}) == values).all()
