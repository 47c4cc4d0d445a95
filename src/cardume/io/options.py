"""What may be said about how a file is written. `--help` reads this, so it loads no library."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]


@dataclass(frozen=True)
class FileOptions:
    """Reading (worked out from the file unless given).

    Parameters
    ----------
    sheet
        Which sheet of a workbook: its name, or its number from 1.
    layer
        Which layer of a GeoPackage or zip archive; with boundaries, of that file.
    encoding
        Such as cp1250 or shift_jis.
    separator
        One character, or tab, or space.
    decimal
        The decimal mark.
    header
        Whether the table starts with column names.
    totals
        Whether a row that looks like totals is left out.
    """

    sheet: str | int | None = None
    layer: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Mark | None = None
    header: bool | None = None
    totals: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal is {self.decimal!r}; give '.' or ','.")
