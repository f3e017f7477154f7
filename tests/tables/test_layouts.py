"""Where the header and the rows are, in text files and sheets."""

import pytest

from evalsure.stats.errors import InvalidInputError
from tests.forms import codes, ok, refused, xlsx


def cells(columns):
    return [column.cells.to_pylist() for column in columns]


def caveats(columns):
    return [caveat.code for caveat in columns[0].table.caveats]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1,x\n2,y", []),
        ("A , B\r1,x\r\n   \n,\n2,y\n\n", []),
        ("sep=;\na;b\n1;x\n2;y", []),
        (",a,b\n0,1,x\n1,2,y", []),
        ("a,b\n1,x,\n2,y,", []),
        ("a,b,\n1,x\n2,y", []),
        ('c, a, b\n"p, q", 1, "x"\n"r", 2, "y"', []),
        ("a   b\n1   x\n2   y", []),
        ('"a" "b"\n"r1" 1 "x"\n"r2" 2 "y"', []),
        ('c\ta\tb\n"Hi, she said\t1\tx\n"No" he said\t2\ty', []),
        ('a\tb\tc\n1\tx\t"Once\n2\ty\tupon a time"', []),
        ('c,a,b\n"say \\"hi\\", then",1,x\n"\\\\",2,y', []),
        ("c,a,b\n« été\u00a0»,1,x\n€€€€ ————,2,y".encode("cp1252"), ["encoding_assumed"]),
        ('c,a,b\n5" disk,1,x\n3" disk,2,y', []),
        ("Results; final\n\na,b\n1,x\n2,y", ["rows_skipped"]),
        ("model,m1\nseed,7\na,b\n1,x\n2,y", ["rows_skipped"]),
        ("a,b\n1,x\na,b\n2,y", ["rows_skipped"]),
        ("a,b\n1,x\n# second batch\n2,y\n(2 rows)\n", ["rows_skipped"]),
        ("c,a,b\np,1,x\nq,2,y\nTotal,3,", ["rows_skipped"]),
        ("c,a,b\np,1,x\nq,2,y\nMean,1.5,\nStd,0.7,", ["rows_skipped"]),
        ("a,b,c\n1,x\n2,y,z", ["short_rows"]),
    ],
)
def test_only_the_data_is_read_and_whatever_else_held_text_is_reported(read, text, expected):
    columns = read(text, "a", "b")
    assert cells(columns) == [["1", "2"], ["x", "y"]]
    assert caveats(columns) == expected


def test_a_row_that_is_only_called_total_stays(read):
    columns = read("damage,a\nnone,1\npartial,2\ntotal,9", "a")
    assert (cells(columns), caveats(columns)) == ([["1", "2", "9"]], ["summary_row"])


def test_labels_that_equal_the_header_in_the_used_columns_stay(read):
    assert cells(read("id,a,b\n1,a,b\n2,b,a", "a", "b")) == [["a", "b"], ["b", "a"]]


def test_a_data_row_is_not_taken_for_the_header(read):
    with pytest.raises(InvalidInputError, match=r"no column 'old'.*'model', 'score'"):
        read("model,score\nold,1\nnew,2\nold,3", "old")


def test_options_override_what_is_detected(read):
    assert cells(read("a:b\n1:x", "a", delimiter=":")) == [["1"]]
    columns = read("a,b\nold,old\na,b\n1,x", "a", header_row=3)
    assert (cells(columns), caveats(columns)) == ([["1"]], [])
    assert cells(read("a\nпривет".encode("cp1251"), "a", encoding="cp1251")) == [["привет"]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("values,note\n1,x\n2,y,z\n", ["line 3", "3 cells", "'z'"]),
        ("id,values\n1,0,5\n2,1,5\n", ["line 2", "decimal comma"]),
        ('values,note\n1,x\n2,"open\n3,y\n4,z\n', ["line 3", "quotation mark"]),
        ('values,note\n1,"open\n2,y\n3,"z"\n', ["line 2", "quotation mark"]),
        ("values,note\n1.25,x\n2.", ["line 3", "cut off"]),
        ("values,note\n1,é\n".encode() + "2,é\n".encode("cp1252"), ["line 3", "encoding"]),
        ("Values,VALUES\n1,2\n", ["'Values', 'VALUES'"]),
        ("values,values\n1,2\n", ["duplicate", "'values'"]),
    ],
)
def test_a_file_that_could_be_misread_is_refused(content, words):
    refused("metrics/mean", content, *words)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('Title\n\nnote,values\n"two\nlines",1\n\n,\nx,\n', "line 8"),
        ("values,a,b,c,d\n1,,,,\n,,,,z\n", "line 3"),
        ('values\n1\n""\n2\n', "line 3"),
        (xlsx(s=[[], [None, "id", "values"], [None, 1, 1], [], [None, 2, None]]), "line 5"),
        (xlsx(s=[["values"], [1], ["#DIV/0!"], [2]]), "line 3"),
    ],
    ids=["title", "last column", "one column", "sheet", "error cell"],
)
def test_a_missing_value_is_no_empty_row_and_is_placed_by_its_line(content, line):
    assert refused("metrics/mean", content, line, "'values'", "missing=drop") == "/values"


def test_the_sheet_is_the_one_with_the_columns():
    book = xlsx(notes=[["Read me", "first"]], old=[["values"], [1]], new=[["values"], [2]])
    first = ok("metrics/mean", book)
    assert first["metrics"]["mean"]["value"] == 1
    assert "sheet_chosen" in codes(first)
    for sheet in ("NEW", "3"):
        chosen = ok("metrics/mean", book, sheet=sheet)
        assert chosen["metrics"]["mean"]["value"] == 2
        assert "sheet_chosen" not in codes(chosen)
    assert refused("metrics/mean", book, "'notes', 'old', 'new'", sheet="other") == "/sheet"
