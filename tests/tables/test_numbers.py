import pytest

from evalsure.stats.errors import InvalidInputError
from evalsure.tables import read_matrix, read_numbers
from tests.forms import jsonl


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n0,5\n1,25\n3", [0.5, 1.25, 3]),
        ("x\n1,234\n0,5", [1.234, 0.5]),
        ("x\n1,234\n1234,567", [1.234, 1234.567]),
        ("x\n1.234\n2.345", [1.234, 2.345]),
        ('x\n"1,234"\n"1,234,567"', [1234, 1234567]),
        ('x,y\n"1,234",0.5\n12,1.5', [1234, 12]),
        ("x;y\n1,234;0,5\n12;1,5", [1.234, 12]),
        ("x;y\n1.234;0,5\n12;1,5", [1234, 12]),
        ("x;y\n1.234;0.5\n12;1.5", [1.234, 12]),
        ("x;y\n1.234,5;a\n1.000;b", [1234.5, 1000]),
        ("x\n1 234,5\n1\u202f000", [1234.5, 1000]),
        ("x\n1'234.5\n2", [1234.5, 2]),
        ('x\n"12,34,567.5"', [1234567.5]),
        ("x\n12.3%\n100 %\n0", [0.123, 1, 0]),
        ("x\n−1.5\n(2.5)\n3.5-\n+4", [-1.5, -2.5, -3.5, 4]),
        ("x\n$1.50\n-$2\n($3)", [1.5, -2, -3]),
        ("x;y\n1,5 €;a", [1.5]),
        ("x\n1,5E-3\n2E+2", [0.0015, 200]),
        ("x\n" + "1\n" * 2000 + "0.5", [1] * 2000 + [0.5]),
    ],
)
def test_numbers_as_people_write_them(read, text, expected):
    assert read_numbers(*read(text, "x"), {}).tolist() == expected


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("x\n1,234\n12", 1234, 1.234),
        ('x,y\n"1,234",a', 1234, 1.234),
        ("x;y\n1,234;a", 1234, 1.234),
        ("x;y\n1.234;a", 1.234, 1234),
        ("x;version\n1,234;1.2", 1234, 1.234),
        ("x\tlist\n1.234\t1,2", 1.234, 1234),
    ],
)
def test_an_ambiguous_mark_is_refused_until_decimal_settles_it(read, text, point, comma):
    with pytest.raises(InvalidInputError, match=r"line 2.*ambiguous.*decimal"):
        read_numbers(*read(text, "x"), {})
    assert read_numbers(*read(text, "x", decimal="."), {})[0] == point
    assert read_numbers(*read(text, "x", decimal=","), {})[0] == comma


@pytest.mark.parametrize(
    "cell", ["1_000", "0x10", "1,2,3", "12,34.5", "1 2", "10²", "1e", "5 kg", "--1", "1.2.3", "true"]
)
def test_what_is_no_number_is_named(read, cell):
    with pytest.raises(InvalidInputError, match="line 3") as caught:
        read_numbers(*read(f"x\ty\n1\ta\n{cell}\tb\n", "x"), {}, allow_booleans=True)
    assert repr(cell) in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x;y\n0.5;a\n0,5;b", "different decimal marks"),
        ("x\n50%\n0.5", "no % sign"),
    ],
    ids=["marks", "percentages"],
)
def test_a_column_written_in_two_ways_is_refused(read, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_numbers(*read(content, "x"), {})


def test_a_stated_mark_is_held_to(read):
    with pytest.raises(InvalidInputError, match=r"decimal comma, not '0\.5'"):
        read_numbers(*read("x\n0.5", "x", decimal=","), {})


def test_booleans_are_numbers_only_where_allowed(read):
    for content in ("x\nTRUE\nfalse", jsonl([{"x": True}, {"x": False}])):
        assert read_numbers(*read(content, "x"), {}, allow_booleans=True).tolist() == [1, 0]
        with pytest.raises(InvalidInputError, match="Expected a number"):
            read_numbers(*read(content, "x"), {})


def test_value_map_reads_words_and_renumbers_alike_in_text_and_typed_columns(read):
    assert read_numbers(*read("x\nC\ni\n0.25", "x"), {"C": 1, "I": 0}).tolist() == [1, 0, 0.25]
    assert read_numbers(*read("x\nA\na", "x"), {"A": 1, "a": 2}).tolist() == [1, 2]
    for content in ("x\n-1.0\n0", jsonl([{"x": -1}, {"x": 0}])):
        assert read_numbers(*read(content, "x"), {"-1": 0, "0": 5}).tolist() == [0, 5]


@pytest.mark.parametrize("content", ['p\n"[0.1, 0.9]"\n[1 0]', jsonl([{"p": [0.1, 0.9]}, {"p": [1, 0]}])])
def test_a_column_of_lists_is_a_matrix(read, content):
    assert read_matrix(read(content, "p"), {}).tolist() == [[0.1, 0.9], [1, 0]]


def test_lists_of_unequal_length_are_refused(read):
    with pytest.raises(InvalidInputError, match=r"line 2.*Expected 2 numbers"):
        read_matrix(read(jsonl([{"p": [0.1, 0.9]}, {"p": [1]}]), "p"), {})
