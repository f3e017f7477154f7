"""Past a limit comes a 413 that names it, and the server goes on."""

import gzip
import io
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evalsure.limits import Limits
from evalsure.server.settings import Settings
from tests.servers import LiveServer

PAIRED_T = "/v1/tests/paired-t"
TAILS = "/v1/checks/tails"
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def tight():
    with LiveServer(
        workers=1, max_body_mb=1, max_rows=50_000, max_classes=10, max_models=3, max_response_mb=1
    ) as server:
        yield server.client


def test_the_defaults_are_shown(client):
    expected = {
        "max_body_mb": 512,
        "max_rows": 20_000_000,
        "max_classes": 25_000,
        "max_models": 1_000,
        "max_indices": 50_000_000,
        "deadline_seconds": 120,
        "worker_memory_mb": 4096,
    }
    assert expected.items() <= Limits().model_dump().items()
    # In a small container, those of memory are lower.
    assert client.get("/v1/limits").json() == Settings(workers=1).limits.model_dump()


def test_a_setting_is_shown_but_no_secret(tight):
    shown = tight.get("/v1/limits").json()
    assert shown["max_body_mb"] == 1
    assert "api_keys" not in shown


def test_the_body_is_counted_as_announced_as_streamed_and_as_unpacked(tight, problem):
    body = b" " * (MEGABYTE + 1)
    for path in (PAIRED_T, f"{PAIRED_T}/upload"):
        for content in (body, iter([body[:1000], body[1000:]]), gzip.compress(body)):
            assert "EVALSURE_MAX_BODY_MB" in problem(tight.post(path, content=content), 413, "too_large")
    assert tight.post(PAIRED_T, content=b'{"a": [1, 2], "b": [2, 4]}'.ljust(MEGABYTE)).status_code == 200


def test_a_caller_that_closes_after_one_request_still_reads_its_refusal(tight, problem):
    response = tight.post(PAIRED_T, content=iter([b" " * MEGABYTE] * 30), headers={"connection": "close"})
    problem(response, 413, "too_large")


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        (TAILS, {"values": [1] * 50_001}, "max_rows"),
        ("/v1/resample/kfold", {"n": 50_001}, "max_rows"),
        ("/v1/metrics/classification", {"y_true": list(range(11)), "y_pred": list(range(11))}, "max_classes"),
        (
            "/v1/compare",
            {
                "y_true": [0, 1, 2, 3],
                "models": {"a": [4, 5, 6, 7], "b": [8, 9, 10, 11]},
                "metric": "accuracy",
            },
            "max_classes",
        ),
        ("/v1/select", {"models": {"a": [1, 2]}, "complexity": dict.fromkeys("abcd")}, "max_models"),
        ("/v1/resample/kfold", {"n": 50_000}, "max_response_mb"),
        ("/v1/select", {"models": {name: [1, 2] for name in "abcd"}}, "max_models"),
        ("/v1/resample/bootstrap", {"n": 50_000, "n_resamples": 10_000}, "max_indices"),
        (
            "/v1/bounds/rademacher",
            {"models": {name: [0.5] * 50_000 for name in "abc"}, "n_resamples": 10_000_000},
            "max_resampled_rows",
        ),
    ],
    ids=[
        "rows sent",
        "rows asked for",
        "classes",
        "classes over models",
        "names",
        "response",
        "models",
        "indices",
        "work",
    ],
)
def test_work_past_a_limit_is_refused(tight, problem, path, body, named):
    assert named in problem(tight.post(path, json=body), 413, "too_large")


def test_a_name_too_long_to_repeat_is_refused(tight, problem):
    body = {"values": [1, 2], "slices": {"x" * 1001: [1, 2]}}
    assert "Shorten it" in problem(tight.post("/v1/metrics/mean", json=body), 422, "invalid")


def test_deep_nesting_is_refused(tight, problem):
    assert "depth" in problem(tight.post(PAIRED_T, content=b'{"a":' + b"[" * 100_000), 413, "too_large")


def parquet_bomb():
    file = io.BytesIO()
    pq.write_table(pa.table({"values": pa.repeat(1.0, 5_000_000)}), file, compression="zstd")
    return file.getvalue()


def xlsx_bomb():
    book, small, large = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["values"])
    book.save(small)
    with zipfile.ZipFile(small) as source, zipfile.ZipFile(large, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            rows = b"<row><c><v>1</v></c></row>" * 1_000_000
            target.writestr(name, source.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return large.getvalue()


def gzip_bomb():
    return gzip.compress(b"values\n" + b"1\n" * 20_000_000, compresslevel=1)


def far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["AD2000"] = "values", 1
    book.save(file)
    return file.getvalue()


def short_rows_under_a_wide_header():
    return ",".join(["values", *(f"c{at}" for at in range(1000))]).encode() + b"\n1" * 2000 + b"\n"


def endless_header():
    return gzip.compress(b"values" + b",a" * 400_000 + b"\n1\n")


@pytest.mark.parametrize(
    "make", [endless_header, parquet_bomb, xlsx_bomb, gzip_bomb, far_corner, short_rows_under_a_wide_header]
)
def test_a_small_file_that_unpacks_past_a_limit_is_refused(tight, problem, make):
    file = make()
    assert len(file) < MEGABYTE
    assert "EVALSURE_MAX_" in problem(tight.post(f"{TAILS}/upload", files={"file": file}), 413, "too_large")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a worker's memory.")
def test_the_memory_cap_is_named_whether_the_worker_raises_or_aborts(bench, problem):
    tested = bench(worker_memory_mb=256)
    # NumPy raises MemoryError on the first. The JSON parser, which is Rust, aborts on the second.
    for body in (
        b'{"values": [1' + b",0" * 19_000_000 + b"]}",
        b'{"values": "\\n' + b"x" * 100 * MEGABYTE + b'"}',
    ):
        response = tested.response_on(tested.start_post(body, path=TAILS))
        assert "EVALSURE_WORKER_MEMORY_MB" in problem(response, 413, "too_large")
    tested.until("evalsure_worker_replacements_total", 2, cause="memory")
    assert tested.large().status_code == 200


def test_the_servers_own_peak_is_not_held_against_a_worker(bench, problem):
    tested = bench(worker_memory_mb=1024, max_body_mb=600)
    piece = b" " * MEGABYTE
    problem(tested.client.post(TAILS, content=(piece for _ in range(601))), 413, "too_large")
    tested.worker().kill()
    tested.until("evalsure_worker_replacements_total", 1, cause="lost")
    assert tested.large().status_code == 200
    assert tested.server.metric("evalsure_worker_replacements_total", cause="memory") == 0
