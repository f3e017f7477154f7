"""The requests of the pages on rankings and judges give the figures that are quoted after them."""

import json
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.compile(r"(?s)8000/v1/(\S+) -d '(.*?)'\n```\n\n`(\w+)` is (\S+ \(\S+ to \S+\))")


@pytest.mark.parametrize("page", ["ranking.md", "judges.md"])
def test_the_examples_give_what_is_quoted(api, page):
    text = (DOCS / page).read_text("utf-8")
    examples = EXAMPLE.findall(text)
    assert len(examples) == text.count("curl ")
    for route, body, name, quoted in examples:
        result = api.ok(route, **json.loads(body))
        estimate = (result["comparisons"][0] if route == "compare" else result["metrics"])[name]
        assert "{value:.3f} ({lower:.3f} to {upper:.3f})".format(**estimate) == quoted.replace("−", "-")
