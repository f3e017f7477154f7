import pytest

from tests.forms import codes, ok, refused

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("n_before", [3, 30_000])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_table_of_digits_whose_only_letter_past_ascii_comes_last(read, encoding, n_before):
    (column,) = read(("BM25,x\n" + "0.125,1\n" * n_before + "0.5,café").encode(encoding), "x")
    assert column.text_at(n_before) == "café"
    assert [caveat.code for caveat in column.table.caveats] == ["encoding_assumed"] * (encoding == "cp1252")


def test_another_code_page_is_read_with_a_warning_that_encoding_settles():
    content = "values,слово\n1,да\n2,нет\n".encode("cp1251")
    assert "encoding_assumed" in codes(ok("metrics/mean", content))
    refused("metrics/mean", content, "no column 'слово'", "Windows-1252", groups="слово")
    assert "encoding_assumed" not in codes(ok("metrics/mean", content, groups="слово", encoding="cp1251"))


def test_a_terminals_colours_are_text_and_the_end_mark_of_dos_is_no_row(read):
    assert read("x,log\n1,\x1b[31mfailed\x1b[0m\n\x1a", "x")[0].cells.to_pylist() == ["1"]


@pytest.mark.parametrize("mark", ["\x01", "\x07", "\x08"])
def test_a_logs_control_characters_are_text(read, mark):
    assert (
        read("x,log\n" + f"1,downloading the weights{mark}\n" * 100, "x")[0].cells.to_pylist() == ["1"] * 100
    )
