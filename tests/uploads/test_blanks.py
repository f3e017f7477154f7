"""What counts as a blank, and what becomes of one."""

import pytest

from tests.forms import codes, jsonl, ok, parquet, refused, xlsx


def mean(content, **fields):
    result = ok("metrics/mean", content, **fields)
    return result["n"], result["metrics"]["mean"]["value"]


@pytest.mark.parametrize("word", ["NA", "NaN", "nan", "#N/A", "<NA>"])
@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE")])
def test_na_among_numbers_or_booleans_is_no_class(word, yes, no):
    text = f"y_true,y_pred\n{yes},{yes}\n{no},{word}\n{no},{no}\n"
    assert refused("metrics/classification", text, "line 3", word, "missing=drop") == "/y_pred"
    result = ok("metrics/classification", text, missing="drop")
    assert (result["n"], result["labels"], result["metrics"]["accuracy"]["value"]) == (2, [0, 1], 1)


def test_na_among_groups_and_ids_too():
    assert mean("g,values\n1,1\nNA,5\n2,3\n", groups="g", missing="drop") == (2, 2)
    assert refused("metrics/mean", "id,values\n1,1\nNA,5\n", "missing", id="id") == "/id"


def test_na_among_words_is_a_word_unless_it_is_named():
    text = "region,values\nEU,1\nNA,5\nAPAC,3\n"
    assert mean(text, groups="region") == (3, 3)
    assert mean(text, slices="region", where="region=NA") == (1, 5)
    assert mean(text, groups="region", na_values="NA", missing="drop") == (2, 2)


SENTINELS = {
    "csv": "values\n2\n-1\n-1.0\n4\n",
    "decimal comma": "id;values\na;2,0\nb;-1,0\nc;-1\nd;4,0\n",
    "jsonl": jsonl({"values": value} for value in (2, -1, None, 4)),
    "parquet": parquet({"values": [2, -1.0, None, 4]}),
    "xlsx": xlsx(s=[["values"], [2], [-1], ["skipped"], [4]]),
}


@pytest.mark.parametrize("kind", SENTINELS)
def test_a_sentinel_is_a_blank_however_it_is_stored(kind):
    assert mean(SENTINELS[kind], na_values="-1,skipped", missing="drop") == (2, 3)
    assert mean(SENTINELS[kind], na_values="-1,skipped", missing="fill", fill_value="1") == (4, 2)


def test_na_values_takes_the_place_of_the_usual_words():
    refused("metrics/mean", "values\n1\nNA\n", "Expected a number", na_values="-1", missing="drop")


def test_a_filled_score_is_counted_and_reported():
    files = {"a": "id,value\n1,true\n2,\n3,true\n4,true\n", "b": "id,value\n1,1\n2,1\n3,1\n4,1\n"}
    refused("select", files, "missing=fill")
    result = ok("compare", files, higher_is_better="true", baseline="b", missing="fill", fill_value="0")
    assert (result["n"], result["comparisons"][0]["difference"]["value"]) == (4, -0.25)
    assert "blanks_filled" in codes(result)


def test_only_scores_are_filled():
    fields = {"missing": "fill", "fill_value": "0"}
    assert refused("metrics/mean", "values,w\n1,\n", "only for scores", weights="w", **fields) == "/weights"
    assert refused("metrics/classification", "y_true,y_pred\n1,1\n", **fields) == "/missing"


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"missing": "fill"}, "/fill_value"),
        ({"fill_value": "0"}, "/fill_value"),
        ({"unmatched": "drop"}, "/unmatched"),
        ({"value": "values"}, "/value"),
    ],
)
def test_an_option_that_can_change_nothing_is_refused(fields, pointer):
    assert refused("metrics/mean", "values\n1\n", **fields) == pointer


def test_a_released_option_that_can_change_nothing_warns():
    assert "unused_field" in codes(ok("metrics/classification", "y_true,y_pred\na,a\n", value_map="a=1"))
    assert "unused_field" not in codes(ok("metrics/mean", "values\na\n", value_map="a=1"))


def test_where_leaves_out_every_value_after_not_equal():
    text = "split,values\ntrain,1\ndev,2\ntest,4\ntest,-1\n,8\n"
    assert mean(text, where=["split!=train", "split!=dev", "values!=-1.0"]) == (2, 6)
    assert mean(text, where="split!=,split!=test") == (2, 1.5)
    assert "unused_field" in codes(ok("metrics/mean", text, where="split!=trian"))
    assert refused("metrics/mean", text, where=["split=dev", "split!=dev"]) == "/where"
