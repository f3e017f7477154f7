"""A multipart body, split into fields and files. A file is a view of the body, never a copy."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from mmap import mmap

from python_multipart.multipart import parse_options_header

from evalsure.stats.errors import InvalidInputError, TooLargeError, quote

_MAX_PARTS = 30_000
_MAX_HEADER_BYTES = 16_384


@dataclass(frozen=True)
class UploadedFile:
    field: str
    """The form field: `file`, or the side of a two-file route, such as `train`."""
    name: str
    content: bytes | memoryview | mmap


def split_form(
    body: bytes | mmap, content_type: str, file_fields: Collection[str]
) -> tuple[list[tuple[str, str]], list[UploadedFile]]:
    fields, files = [], []
    for field, filename, content in _parts(body, _boundary(content_type)):
        if field not in file_fields:
            fields.append((field, _text(field, content)))
        elif filename or len(content):
            if filename is None and len(content) < 256 and not {*b"\r\n{["} & {*content}:
                message = (
                    f"{field} holds the text {quote(_text(field, content))}, not a file. Attach the file "
                    f"itself; with curl, put @ before its path: -F {field}=@PATH."
                )
                raise InvalidInputError(field, message)
            files.append(UploadedFile(field, filename or field, content))
    return fields, files


def _boundary(content_type: str) -> bytes:
    media_type, parameters = parse_options_header(content_type.encode("latin-1", "replace"))
    if media_type.lower() != b"multipart/form-data" or not parameters.get(b"boundary"):
        raise InvalidInputError(
            (),
            "This route takes multipart/form-data with a boundary, as curl -F file=@PATH sends it. "
            "JSON goes to the route without /upload.",
        )
    return b"--" + parameters[b"boundary"]


def _parts(body: bytes | mmap, boundary: bytes) -> Iterator[tuple[str, str | None, memoryview]]:
    view = memoryview(body)
    at = body.find(boundary, 0)
    for _ in range(_MAX_PARTS):
        if at < 0:
            raise _broken("it doesn't end with its boundary")
        at += len(boundary)
        if body[at : at + 2] == b"--":
            return
        headers_end = body.find(b"\r\n\r\n", at, at + _MAX_HEADER_BYTES)
        if headers_end < 0:
            raise _broken("a part has no headers")
        end = body.find(b"\r\n" + boundary, headers_end + 2)
        if end >= 0:
            yield *_names(body[at:headers_end]), view[headers_end + 4 : end]
        at = end + 2 if end >= 0 else end
    raise TooLargeError(f"The form is past the limit of {_MAX_PARTS:,} parts. Join names with commas.")


def _names(headers: bytes) -> tuple[str, str | None]:
    for header in headers.split(b"\r\n"):
        key, _, value = header.partition(b":")
        if key.strip().lower() == b"content-disposition":
            parameters = parse_options_header(value.strip())[1]
            if b"name" in parameters:
                filename = parameters.get(b"filename")
                return _decode(parameters[b"name"]), None if filename is None else _decode(filename)
    raise _broken("a part has no name")


def _decode(text: bytes) -> str:
    """Windows shells send forms in their own code page."""
    try:
        return text.decode("utf-8-sig")
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def _text(field: str, content: memoryview) -> str:
    if len(content) > 2**24:
        message = f"The field {quote(field)} holds over 16 MB. Tables go in the form's file fields."
        raise InvalidInputError(field, message)
    return _decode(bytes(content))


def _broken(cause: str) -> InvalidInputError:
    return InvalidInputError((), f"The multipart body is cut off or broken: {cause}. Send it again.")
