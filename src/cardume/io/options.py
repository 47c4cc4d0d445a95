"""What may be said about how a file is written. `--help` reads this, so it loads no library."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal[".", ","]


@dataclass(frozen=True)
class FileOptions:
    """Reading (worked out from the file unless given).

    Parameters
    ----------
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

    layer: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Mark | None = None
    header: bool | None = None
    totals: bool | None = None
