"""The manual's pages, and the code blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_OUTPUT = ("text", "json")


@dataclass(frozen=True)
class Block:
    page: str
    language: str
    code: str
    before: str
    """The paragraph that introduces it."""
    after: str
    """The paragraph that follows it."""
    shown: str | None
    """Its output, from the block or the quotation that comes next."""


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language=None):
    """The page's examples, in order. Output belongs to the example before it, where there is one."""
    first, *rest = FENCE.split(read(page))
    fences = list(zip(rest[::3], rest[1::3], rest[2::3], strict=True))
    found, prose = [], first
    while fences:
        kind, code, following = fences.pop(0)
        before, paragraphs = prose.strip().split("\n\n")[-1], following.strip().split("\n\n")
        quotations = [re.sub(r"(?m)^> ", "", each) for each in paragraphs[:2] if each.startswith("> ")]
        shown, prose = quotations[0] if quotations else None, following
        if fences and fences[0][0] in _OUTPUT and len(paragraphs) == 1:
            _, shown, prose = fences.pop(0)
        found.append(Block(page, kind, code, before, paragraphs[0], shown))
    return [block for block in found if language in (None, block.language)]
