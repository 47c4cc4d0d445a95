"""A text file in chunks of whole rows, so that it is never in memory at once."""

import codecs
import gzip
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cardume.io import signatures
from cardume.io.delimited import after_lines, layout_from, split_cells
from cardume.io.layout import SAMPLE_ROWS
from cardume.io.limits import MAX_UNPACKED, check_expansion
from cardume.io.margins import empty_rows
from cardume.io.options import FileOptions
from cardume.io.packed import unpacking

LONGEST_ROW = 2**26  # Bytes. A longer one is a quotation that was never closed.


class Chunk(NamedTuple):
    """Rows that hold anything, as text."""

    cells: pl.DataFrame
    records: pl.Series
    """Each row's line, were no cell to span lines."""
    lines: pl.Series

    def between(self, first: int, last: int) -> Chunk:
        start, end = self.records.search_sorted(first), self.records.search_sorted(last, "right")
        return Chunk(self.cells[start:end], self.records[start:end], self.lines[start:end])


class Chunks:
    def __init__(self, path: Path, options: FileOptions, size: int) -> None:
        self._path, self._encoding, self._size = path, options.encoding, size
        head = b""
        for block in self._blocks():
            if (head := head + block).count(b"\n") > SAMPLE_ROWS or len(head) > LONGEST_ROW:
                break
        self.layout = layout_from(head.replace(b"\r\r\n", b"\n"), options)
        self._has_doubled_returns = b"\r\r\n" in head[: after_lines(head, 1)]
        # A quotation mark opens a quotation only at the start of a cell.
        mark = re.escape(self.layout.separator.encode())
        opens = rb"(?:(?<![^%b\n])|(?<=%b ))" % (mark, mark)
        quoted = opens + rb'"[^"]*+(?:""[^"]*+)*+"'
        row = rb'(?:[^"\n]++|%b|(?!%b)")*+\n' % (quoted, opens)
        self._rows = re.compile(rb"(?:%b)*+" % row)

    def __iter__(self) -> Iterator[Chunk]:
        layout = self.layout._replace(skip_lines=0)
        # A full first row keeps Polars from judging a chunk by an empty or a short one.
        lead = layout.separator.join("x" * layout.width).encode() + b"\n"
        record = line = self.layout.skip_lines
        for text in self._texts():
            cells = split_cells(lead + text, layout, line - 1)[1:]
            places, count = pl.int_range(1, cells.height + 1, eager=True), text.count(b"\n")
            chunk = Chunk(cells, places + record, places + line)
            if count + (not text.endswith(b"\n")) != cells.height:
                counts = pl.all().str.count_matches("\n", literal=True)
                breaks = cells.select(pl.sum_horizontal(counts)).to_series()
                chunk = chunk._replace(lines=chunk.lines + breaks.cum_sum() - breaks)
            record, line = record + cells.height, line + count
            if (empty := empty_rows(cells)).any():
                chunk = Chunk(cells.filter(~empty), *(each.filter(~empty) for each in chunk[1:]))
            if chunk.cells.height:
                yield chunk

    def _texts(self) -> Iterator[bytes]:
        """The rows under the header."""
        rest, above = b"", self.layout.skip_lines
        for block in self._blocks():
            text = rest + block
            text = text.replace(b"\r\r\n", b"\n") if self._has_doubled_returns else text
            while above and b"\n" in text:
                text, above = text.partition(b"\n")[2], above - 1
            found = self._rows.match(text) if b'"' in text else None
            end = found.end() if found else text.rfind(b"\n") + 1
            end = end or (len(text) if len(text) > LONGEST_ROW else 0)
            text, rest = text[:end], text[end:]
            if text:
                yield text
        if rest and not above:
            yield rest

    def _blocks(self) -> Iterator[bytes]:
        """In UTF-8. Guessing another encoding would take the whole file."""
        encoding, line, is_old_mac = self._encoding or "utf-8", 1, None
        try:
            b" ".decode(encoding, "ignore")
            decoder = codecs.getincrementaldecoder(encoding)()
        except LookupError:
            raise ValueError(f"--encoding {encoding!r} is unknown; try one like cp1250.") from None
        for raw in chain(unpacked(self._path, self._size), [b""]):
            try:
                block = decoder.decode(raw, final=not raw).encode()
                if not self._encoding and is_old_mac is None and b"\0" in block[:100]:
                    raise UnicodeError  # UTF-16 with no mark, or no text at all.
            except UnicodeError as error:
                line += raw.count(b"\n", 0, getattr(error, "start", 0))
                raise ValueError(
                    f"Line {line} of {self._path} is not {encoding.upper()}, and a file too large "
                    "for memory is not searched for its encoding. Name it, as in --encoding cp1252."
                ) from None
            if is_old_mac is None:
                block = block.removeprefix(codecs.BOM_UTF8)
                is_old_mac = b"\n" not in block and b"\r" in block.rstrip(b"\r")
            line += block.count(b"\n")
            yield block.replace(b"\r", b"\n") if is_old_mac else block


def unpacked(path: Path, size: int) -> Iterator[bytes]:
    """A file's content in blocks, through any gzip."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(signatures.GZIP):
            yield from iter(lambda: file.read(size), b"")
            return
        with unpacking(path, "gzip"), gzip.open(file) as packed:
            while block := packed.read(size):
                # In blocks, only the rate of expansion is limited, and not the size.
                check_expansion(file.tell(), min(packed.tell(), MAX_UNPACKED), path)
                yield block
