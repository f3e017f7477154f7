"""A report says first whether anything was decided, and what was tested."""

import pytest

RIGHT = [True] * 90 + [False] * 10
SCORES = {"y_true": RIGHT, "models": {"a": [0.9] * 88 + [0.1] * 12, "b": [0.9] * 80 + [0.1] * 20}}


@pytest.fixture(params=["html", "markdown"])
def report(api, request):
    def text(**body):
        page = api.send("compare", body, request.param).body.decode()
        return page.partition("<main>")[2] or page

    return text


def test_it_opens_by_saying_that_no_gate_was_asked_for(report):
    page = report(**SCORES, metric="roc_auc")
    assert page.index("no gate was asked for") < page.index("On 100 rows")


def test_it_opens_with_a_holds_cause_and_cure(report):
    page = report(**SCORES, metric="roc_auc", baseline="b", margin=0.6)
    assert page.index("wide_margin") < page.index("own units") < page.index("On 100 rows")


def test_it_shows_the_class_and_the_threshold(report):
    page = report(**SCORES, metric="recall", threshold=0.375, baseline="b")
    shown = page[page.index("Positive class") :][:120]
    assert "true" in shown
    assert "0.375" in shown


def test_one_models_slices_are_shown_against_the_floor(report):
    slices = {"region": ["west"] * 90 + ["east"] * 10}
    page = report(models={"m": RIGHT}, higher_is_better=True, worst_acceptable=0.7, slices=slices)
    assert "region = east" in page
    assert "unacceptable" in page
