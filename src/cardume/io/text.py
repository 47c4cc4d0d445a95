"""Lay out plain text for a terminal. Nothing here is markup, so users' text is only ever text."""

import textwrap
import unicodedata
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

GUTTER = "  "


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    if text.isprintable():
        return text
    return "".join(_printable_character(character) for character in text)


def _printable_character(character: str) -> str:
    if character.isspace():
        return " "
    is_control = unicodedata.category(character) in ("Cc", "Cf", "Cs")
    return ascii(character)[1:-1] if is_control else character


def paragraphs(texts: Iterable[str], width: int) -> str:
    """Wrap each text, indenting the lines that continue it."""
    wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(wrapper.fill(printable(text)) for text in texts)


def shorten(name: str, width: int) -> str:
    """Cut out the middle, since long names tend to differ at their ends."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    tail = (width - 2) // 2
    return set_cell_size(name, width - 2 - tail) + ".." + set_cell_size(name[::-1], tail)[::-1]


def panels(rows: list[list[str]], width: int) -> list[str]:
    """The lines of a table, cut into panels that fit and that each repeat the first column."""
    labels, *columns = zip(*rows, strict=True)
    label_width = max(map(cell_len, labels))
    margin = [set_cell_size(label, label_width) for label in labels]
    lines, panel = [], margin
    for column in columns:
        size = max(map(cell_len, column))
        if panel is not margin and cell_len(panel[0] + GUTTER) + size > width:
            lines += [*panel, ""]
            panel = margin
        panel = [
            line + GUTTER + " " * (size - cell_len(cell)) + cell
            for line, cell in zip(panel, column, strict=True)
        ]
    return lines + panel
