"""A JSON body's bytes to Python values."""

import codecs

import jiter

from evalsure.pipeline.problems import MalformedError


def parse_json(body: bytes) -> object:
    """NaN and the infinities get through, so that validation can point at them."""
    try:
        return jiter.from_json(
            body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=True, catch_duplicate_keys=True
        )
    except ValueError as error:
        raise MalformedError(
            f"The body is not valid JSON: {str(error)[:120]}. Send one JSON object."
        ) from None
