"""A gzipped body, told by its content: neither JSON nor a form can begin as gzip does."""

from evalsure.decoding import GZIP_ERRORS, gunzip, is_gzip
from evalsure.limits import Limits
from evalsure.pipeline.problems import MalformedError

__all__ = ["is_gzip", "unpacked"]


def unpacked(body: bytes, limits: Limits) -> bytes:
    def check_size(n_bytes: int) -> None:
        if n_bytes > limits.max_body_bytes:
            raise limits.exceeded("max_body_mb", "The body is too large once unpacked", "Send less.")

    try:
        return gunzip(body, check_size) if is_gzip(body) else body
    except GZIP_ERRORS:
        raise MalformedError("The body is gzip, but damaged or cut off. Send it again.") from None
