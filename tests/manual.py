"""The manual's pages, and their fenced blocks."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted(
    path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
)
FENCE = re.compile(r"^(<!-- Not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, *languages):
    """The language and the text of each such block that is not excused."""
    found = FENCE.findall(read(page))
    return [(kind, text) for excuse, kind, text in found if kind in languages and not excuse]
