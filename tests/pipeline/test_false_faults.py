import pytest


@pytest.mark.parametrize("n_rows", [3, 20_000])
@pytest.mark.parametrize("label", [1, "cat"])
def test_one_null_in_the_truth_is_the_only_fault(api, n_rows, label):
    labels = [label] * n_rows
    faults = api.refused("tests/mcnemar", y_true=[label, None, *labels[2:]], a=labels, b=labels)
    assert faults.keys() == {"detail", "/y_true/1"}


def test_a_misspelt_metric_finds_no_fault_in_the_labels(api):
    faults = api.refused(
        "compare", metric="acuracy", y_true=["a", "b"], models={"m": ["a", "b"], "n": ["a", "a"]}
    )
    assert faults.keys() == {"detail", "/metric"}


def test_faults_that_stand_alone_are_all_given(api):
    assert api.refused("tests/mcnemar", a=[1, None], b=[None, 0]).keys() == {"detail", "/a/1", "/b/0"}
