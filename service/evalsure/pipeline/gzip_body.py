"""A gzipped body, told by its content: neither JSON nor a form can begin as gzip does."""

import gzip
import io
import zlib

from evalsure.limits import MEGABYTE, Limits
from evalsure.pipeline.problems import MalformedError


def is_gzip(body: bytes) -> bool:
    return body.startswith(b"\x1f\x8b")


def unpacked(body: bytes, limits: Limits) -> bytes:
    if not is_gzip(body):
        return body
    output = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as packed:
            while piece := packed.read(min(MEGABYTE, limits.max_body_bytes + 1)):
                if output.tell() + len(piece) > limits.max_body_bytes:
                    raise limits.exceeded("max_body_mb", "The body is too large once unpacked", "Send less.")
                output.write(piece)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise MalformedError("The body is gzip, but damaged or cut off. Send it again.") from None
    return output.getvalue()
