import pytest

from evalsure.stats.errors import InvalidInputError
from evalsure.uploads.multipart import split_form

TYPE = 'multipart/form-data; charset=utf-8; boundary="b 1"'


def form(*parts):
    return (
        b"".join(b"--b 1\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % part for part in parts)
        + b"--b 1--"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_files_are_views_of_the_body_and_text_may_be_in_a_windows_code_page(encoding):
    picker = 'name="file"; filename="é;.csv"'.encode(encoding)
    body = form((b'name="where"', "é=1".encode(encoding)), (picker, b"a\r\n--\r\n"))
    fields, (file,) = split_form(body, TYPE, ["file"])
    assert (fields, file.name, bytes(file.content)) == ([("where", "é=1")], "é;.csv", b"a\r\n--\r\n")
    assert file.content.obj is body


def test_a_picker_left_empty_is_no_file_and_a_file_needs_no_name():
    body = form((b'name="file"; filename=""', b""), (b'name="file"', b"a\n1"), (b'name="seed"', b""))
    fields, (file,) = split_form(body, TYPE, ["file"])
    assert (fields, bytes(file.content)) == ([("seed", "")], b"a\n1")


def test_a_path_sent_as_text_gets_the_cure():
    with pytest.raises(InvalidInputError, match="file=@PATH"):
        split_form(form((b'name="file"', b"rows.csv")), TYPE, ["file"])


def test_a_body_cut_off_anywhere_is_refused():
    body = form((b'name="seed"', b"1"), (b'name="file"; filename="a"', b"a\n1\n2"))
    for length in range(len(body)):
        with pytest.raises(InvalidInputError, match="cut off"):
            split_form(body[:length], TYPE, ["file"])


@pytest.mark.parametrize("content_type", ["", "application/json", "multipart/form-data"])
def test_another_content_type_is_refused(content_type):
    with pytest.raises(InvalidInputError, match="multipart/form-data"):
        split_form(b"{}", content_type, ["file"])
