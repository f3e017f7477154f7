"""A document that is read in pieces gives what it gives when it is parsed whole."""

import json
import random

import pytest

from evalsure.tables import json_document
from evalsure.tables.json_files import _whole
from tests.forms import ok, refused

RECORDS = [{"values": at / 4, "note": 'a "], {\\', "logprobs": [[-0.5, "}"]] * 3} for at in range(40)]
COLUMNS = {name: [record[name] for record in RECORDS] for name in RECORDS[0]}
SHAPES = {
    "array": RECORDS,
    "under a key": {"version": 2, "samples": RECORDS, "after": {"n": [1]}},
    "keyed": {f"q{at}": record for at, record in enumerate(RECORDS)},
    "columns": COLUMNS,
    "pandas": {name: dict(enumerate(cells)) for name, cells in COLUMNS.items()},
    "split": {"columns": list(COLUMNS), "data": [list(record.values()) for record in RECORDS]},
}


@pytest.fixture(params=[50, 300, 2**20])
def pieces(request, monkeypatch):
    monkeypatch.setattr(json_document, "PIECE_BYTES", request.param)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape(pieces, shape, indent):
    result = ok("metrics/mean", json.dumps(SHAPES[shape], indent=indent))
    assert (result["n"], result["metrics"]["mean"]["value"]) == (40, pytest.approx(39 / 8))


def test_a_long_document_is_not_parsed_whole(monkeypatch):
    monkeypatch.setattr(json_document, "PIECE_BYTES", 300)
    document = json_document.load(memoryview(json.dumps({"a": {"b": RECORDS}}).encode()))
    assert max(map(len, document["a"]["b"].batches())) < 5


def test_damaged_text_is_judged_as_the_parser_judges_it(monkeypatch):
    monkeypatch.setattr(json_document, "PIECE_BYTES", 40)
    sound = json.dumps({"a": [{"b": [1, 2], "c": "x"}] * 4, "d": {"e": [[3]] * 12, "a": None}, "e": []})
    source, n_sound = random.Random(0), 0

    def outcome(read, text):
        try:
            return _whole(read(text))
        except ValueError as error:
            return str(error)

    for _ in range(1500):
        at = source.randrange(len(sound))
        text = (
            sound[:at] + source.choice([*"""[]{},:"\\ ade1""", ""]) + sound[at + source.randint(0, 2) :]
        ).encode()
        expected = outcome(json_document.parse, text)
        assert outcome(json_document.load, memoryview(text)) == expected, text
        n_sound += isinstance(expected, dict)
    assert 100 < n_sound < 1400


def test_records_at_a_path(pieces):
    text = json.dumps({"version": 1, "run.1": {"runs": [{"rows": RECORDS[:2]}, {"rows": RECORDS}]}})
    assert ok("metrics/mean", text, records="run.1.runs.1.rows")["n"] == 40
    assert refused("metrics/mean", text, "'run.1.runs'", records="rows") == "/records"
    refused("metrics/mean", text, "set records to 'run.1.runs'")
    assert refused("metrics/mean", "values\n1\n", "csv", records="rows") == "/records"
