import pyarrow as pa
import pytest

from evalsure.stats.errors import InvalidInputError
from evalsure.tables import read_labels
from evalsure.tables.similar_labels import label_caveats
from tests.forms import jsonl, parquet


@pytest.fixture
def labels(read):
    return lambda content, *literals: read_labels([[column] for column in read(content, "a", "b")], literals)


@pytest.mark.parametrize(
    ("content", "a", "b"),
    [
        ("a,b\n1,1.0\n-2,0.00", [1, -2], [1, 0]),
        ("a;b\n1;1,0", [1], [1]),
        ("a,b\n1,1.000000000000000000e+01", [1], [10]),
        ("a,b\ntrue,FALSE", [True], [False]),
        ("a,b\n1,1\n2,other", ["1", "2"], ["1", "other"]),
        ("a,b\n007,7", ["007"], ["7"]),
        ('a,b\n"=""007""",7', ["007"], ["7"]),
        ("a,b\n1e5,100000", ["1e5"], ["100000"]),
        ("a,b\nNA,None\nnull,NaN", ["NA", "null"], ["None", "NaN"]),
        ("a,b\n cat\u00a0,e\u0301", ["cat"], ["é"]),
        ("a,b\n9007199254740993,12345678901234567890123", [9007199254740993], [12345678901234567890123]),
        (jsonl([{"a": 2**70 + 1, "b": 1.0}, {"a": 1, "b": "2"}]), [2**70 + 1, 1], [1, 2]),
        (parquet({"a": pa.array([2**64 - 1], pa.uint64()), "b": [2.0]}), [2**64 - 1], [2]),
        (parquet({"a": pa.array(["x "]).dictionary_encode(), "b": [2]}), ["x"], ["2"]),
        (
            parquet({"a": pa.DictionaryArray.from_arrays([2, 0], ["7", "unused", "3"]), "b": ["1", " 1"]}),
            [3, 7],
            [1, 1],
        ),
        (parquet({"a": ["z", "y", "x"], "b": ["y ", "w", "y"]}, row_group_size=2), [*"zyx"], [*"ywy"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_columns_are_typed_together(labels, content, a, b):
    found = [column.levels[column.codes].tolist() for column in labels(content)[0]]
    assert repr(found) == repr([a, b])


def test_labels_in_the_form_take_the_columns_type(labels):
    assert repr(labels("a,b\n1,0", "1.0")[1]) == "[1]"
    assert repr(labels("a,b\ntrue,false", "TRUE")[1]) == "[True]"
    assert labels("a,b\n1,x", "1")[1] == ["1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,True\n0,False", "share one type"),
        ("a,b\n1.23457E+18,1", "rounded"),
        (parquet({"a": [1.2e18], "b": [1]}), "rounded"),
        (jsonl([{"a": ["x"], "b": "x"}]), r"single value.*first item"),
    ],
    ids=["booleans", "spreadsheet", "floats", "list"],
)
def test_labels_that_would_match_wrongly_are_refused(labels, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        labels(content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat,Cat", ["similar_labels"]),
        ("cat,cat.", ["similar_labels"]),
        ("1,1.0\n2,other", ["similar_labels"]),
        ("01,1", ["similar_labels"]),
        ("0,0.1\n1,0.7\n1,0.9", ["scores_as_labels"]),
        ("0.5,1.5\n1.5,0.5", []),
        ("cat,dog", []),
    ],
)
def test_labels_that_were_probably_meant_to_match_warn(labels, text, expected):
    caveats = label_caveats(labels(f"a,b\n{text}")[0], are_classes=True)
    assert [caveat.code for caveat in caveats] == expected
