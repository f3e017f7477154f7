"""The functions give what a server gives."""

import inspect
import pickle

import numpy as np
import pytest

import evalsure
from evalsure.routers import OPERATIONS


@pytest.fixture(scope="module")
def client(live_server):
    with evalsure.Client(live_server) as connected:
        yield connected


def with_arrays(value):
    if isinstance(value, dict):
        return {name: with_arrays(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return list(map(with_arrays, value)) if isinstance(value[0], dict) else np.array(value)
    return value


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_every_operation_is_a_function_with_the_client_s_result(client, operation):
    function, expected = getattr(evalsure, operation.id), getattr(client, operation.id)(**operation.example)
    assert function(**operation.example) == expected
    assert function(**with_arrays(dict(operation.example))).model_dump_json() == expected.model_dump_json()
    assert operation.request.model_fields.keys() <= inspect.signature(function).parameters.keys()
    assert operation.id in dir(evalsure)


def test_files_reports_and_previews_are_the_same_too(client, cancer):
    question = {"file": cancer, "models": ["forest", "tree"], "metric": "accuracy", "baseline": "tree"}
    assert evalsure.compare(**question) == client.compare(**question)
    assert evalsure.compare.report("markdown", **question) == client.compare.report("markdown", **question)
    assert evalsure.preview(cancer) == client.preview(cancer)


@pytest.mark.parametrize(
    "fields",
    [
        {"values": np.array([1, np.nan, 2])},
        {"values": np.ones((3, 1))},
        {"values": np.array([])},
        {"values": np.array(["1", "2"])},
        {"values": np.float64(1)},
        {"values": [1, 2], "weights": np.array([True, True])},
        {"values": [1, 2], "counts": np.array([1, 2**60])},
        {"values": [1, 2], "groups": np.array([0.5, 1])},
        {"values": [1, 2], "slices": np.array([1, 2])},
        {"values": [1, 2], "confidense": 0.9},
        {"file": b"values\n1\nx\n"},
    ],
)
def test_a_refusal_is_the_server_s(client, fields):
    with pytest.raises(evalsure.ProblemError) as there:
        client.mean_metric(**fields)
    with pytest.raises(evalsure.ProblemError) as here:
        evalsure.mean_metric(**fields)
    assert here.value.problem == there.value.problem


def test_arrays_reach_the_computation_as_arrays_and_come_back_untouched(monkeypatch, rng):
    def refuse(cells):
        raise AssertionError("A column became a list.")

    monkeypatch.setattr("evalsure.schemas.cells._entries", refuse)
    truth, scores = rng.integers(0, 2, 500), rng.random(500)
    truth.flags.writeable = scores.flags.writeable = False
    assert evalsure.score_metrics(y_true=truth, y_score=scores).n == 500


def test_the_limits_are_the_server_s_settings(monkeypatch):
    monkeypatch.setenv("EVALSURE_MAX_ROWS", "2")
    with pytest.raises(evalsure.ProblemError, match=r"EVALSURE_MAX_ROWS.*413"):
        evalsure.mean_metric(values=[1, 2, 3])


def test_slips_in_calling_are_python_s_usual_errors():
    with pytest.raises(TypeError, match="only keywords"):
        evalsure.mean_metric([1, 2])
    with pytest.raises(AttributeError, match="comapre"):
        _ = evalsure.comapre
    with pytest.raises(evalsure.ProblemError, match="no format 'pdf'"):
        evalsure.mean_metric.report("pdf", values=[1, 2])


def test_a_function_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(evalsure.mean_metric))(values=[1, 2]).n == 2
