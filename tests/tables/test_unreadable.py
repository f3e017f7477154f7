"""What is no table, is damaged or is too large gets a 4xx that says so."""

import gzip
import io
import random
import zipfile

import openpyxl
import pyarrow as pa
import pytest

from evalsure.limits import Limits
from tests.forms import jsonl, ok, parquet, refused, send, xlsx

CSV = "id,values\n" + "".join(f"r{i},{i / 7}\n" for i in range(50))
WHOLE = {
    "csv": CSV.encode(),
    "utf-16": CSV.encode("utf-16"),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "jsonl": jsonl({"id": f"r{i}", "values": i / 7} for i in range(50)).encode(),
    "parquet": parquet({"id": [f"r{i}" for i in range(50)], "values": [i / 7 for i in range(50)]}),
    "xlsx": xlsx(s=[["id", "values"], *([f"r{i}", i / 7] for i in range(50))]),
}


def zipped(name, content):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return sink.getvalue()


UNREADABLE = {
    "nothing": (b"", "empty"),
    "blank lines": (b"\xef\xbb\xbf\r\n \n", "empty"),
    "bare delimiters": (b";;\n;;\n", "empty"),
    "no records": (b"[]", "empty"),
    "empty sheet": (xlsx(s=[]), "empty"),
    "header alone": (b"values\n", "no rows"),
    "header alone in a sheet": (xlsx(s=[["values"]]), "no rows"),
    "header alone in Parquet": (parquet({"values": pa.array([], pa.float64())}), "no rows"),
    "cut gzip": (WHOLE["gzip"][:-20], "cut off"),
    "cut Parquet": (WHOLE["parquet"][:-20], "cut off"),
    "cut xlsx": (WHOLE["xlsx"][:-200], "cut off"),
    "cut JSON": (b'[{"values": 1}, {"val', "not valid JSON"),
    "deep JSON": (b'{"values":' * 5000, "not valid JSON"),
    "bare numbers": (b"[1, 2]", "not an object"),
    "image": (b"\x89PNG\r\n\x1a\n" + bytes(50), "image"),
    "web page": (b"<!DOCTYPE html><html>", "HTML"),
    "ARFF": (b"% notes, at length\n" * 100 + b"@RELATION r\n@attribute values real\n@data\n1\n", "ARFF"),
    "zip": (zipped("rows.csv", CSV), "Unzip"),
    "noise": (random.Random(0).randbytes(2000), "binary"),
}


@pytest.mark.parametrize("case", UNREADABLE)
@pytest.mark.parametrize("route", ["metrics/mean", "preview"])
def test_the_cause_is_named(route, case):
    assert refused(route, *UNREADABLE[case]) == "/file"


@pytest.mark.parametrize("kind", WHOLE)
def test_damage_never_crashes_a_reader(kind):
    source = random.Random(1)
    for _ in range(40):
        content = bytearray(WHOLE[kind])
        for _ in range(source.randint(1, 4)):
            content[source.randrange(len(content))] = source.choice(b'\0\xff",\n{e' + source.randbytes(4))
        assert send("metrics/mean", bytes(content), groups="id")[0] in (200, 413, 422)


@pytest.mark.parametrize("kind", WHOLE)
def test_the_row_limit_is_exact(kind):
    assert ok("metrics/mean", WHOLE[kind], limits=Limits(max_rows=50))["n"] == 50
    refused("metrics/mean", WHOLE[kind], "max_rows", status=413, limits=Limits(max_rows=49))


def far_corners():
    workbook, sink = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"], workbook.active["XFD1048576"] = "values", 1
    workbook.save(sink)
    return sink.getvalue()


BOMBS = {
    "gzip": lambda: gzip.compress(b"values\n" + b"1\n" * 2**20),
    "zip": lambda: zipped("xl/workbook.xml", bytes(2**21)),
    "sparse sheet": far_corners,
    "Parquet runs": lambda: parquet({"values": pa.repeat(1, 2**20)}),
    "Parquet text": lambda: parquet({"values": pa.DictionaryArray.from_arrays([0] * 10**4, ["1" * 10**5])}),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(kind):
    content = BOMBS[kind]()
    assert len(content) < 2**18
    refused("metrics/mean", content, "max_body_mb", status=413, limits=Limits(max_body_mb=1))


def test_files_share_the_unpacked_limit():
    content = gzip.compress(b"id,value,note\n1,1," + b"x" * 600_000)
    files = {"a.csv.gz": content, "b.csv.gz": content}
    refused("select", files, "max_body_mb", status=413, limits=Limits(max_body_mb=1))
