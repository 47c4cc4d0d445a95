"""Tell the measurements in a table from its ids, text, constants and empty columns."""

import re
from enum import StrEnum

import polars as pl

from cardume.io.table import Table
from cardume.workflow.arithmetic.scaling import is_constant

ID_WORDS = re.compile(
    r"(^|_)(id|ids|code|cod|codigo|código|key|zip|fips|geoid|objectid|fid|uid"
    r"|phone|telephone|sku|isbn)(_?\d+)?$|code$|^(id|cod)_|^(unnamed_\d+|index_level_\d)$"
)
DATE_WORDS = re.compile(r"(^|(?<!to)_)(date|datetime|timestamp)$")
SHAPE_WORDS = re.compile(r"shape_(st_?)?(area|len|leng|length)|st_(area|length)_shape")
CLUSTER = re.compile(r"(cluster|has_blanks)(_\d+|_name|_code|_by_shape)*", re.IGNORECASE)
AFTER_CLUSTER = re.compile(r"(clarity|distance|unusual|tier_\d+)(_\d+|_name)*", re.IGNORECASE)
COMPARED = re.compile(r"(genetic|kmeans|som|paper-ga|regions)(_\d+)?")
DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-\d\d|\d\d?[-/. ](\d\d?|\p{L}{3,9})[-/. ](\d\d){1,2}"
TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|[-+]\d\d(:?\d\d)?))?"
DATE_TEXT = rf"^\s*(({DAY}|\p{{L}}{{3,9}}\.? \d\d?, \d{{4}})([T ]{TIME})?|{TIME})\s*$"


class Role(StrEnum):
    """What a column is. The value completes the words "Left out as"."""

    MEASUREMENT = "measurements"
    ID = "ids or codes"
    CLUSTER = "earlier clusters"
    TRUTH = "the true classes"
    COORDINATE = "coordinates"
    SIZE = "the size of each row"
    WEIGHT = "the weight of each row"
    DENOMINATOR = "denominators"
    CATEGORY = "categories"
    SHAPE = "measures of the shapes"
    TEXT = "text"
    DATE = "dates or times"
    FLAG = "true or false"
    OTHER = "neither numbers nor text"
    CONSTANT = "constant"
    EMPTY = "empty"


def find_role(table: Table, name: str) -> Role:
    """Judge a column by its name and its cells."""
    kind, reading = table.cells[name].dtype, table.numbers.get(name)
    if _is_added(table, name):
        return Role.CLUSTER
    if kind == pl.Boolean:
        return Role.FLAG
    if reading is None:
        if kind in (pl.Categorical, pl.Enum):
            return Role.TEXT
        return Role.DATE if kind.is_temporal() else Role.OTHER
    if not reading.is_numeric:
        if reading.words.is_empty():
            return Role.EMPTY
        words = table.cells[name].gather(reading.words.head(200))
        return Role.DATE if words.str.contains(DATE_TEXT).sum() >= 0.9 * len(words) else Role.TEXT
    values = reading.values.drop_nulls()
    if DATE_WORDS.search(snake_case(name)):
        return Role.DATE  # Spreadsheets and databases store them as numbers.
    if SHAPE_WORDS.fullmatch(snake_case(name)):
        return Role.SHAPE  # A GIS adds these unasked.
    if _is_id(table, name, values):
        return Role.ID
    if is_constant(values):
        return Role.CONSTANT
    return Role.MEASUREMENT


def _is_added(table: Table, name: str) -> bool:
    """Whether an earlier run wrote the column. Elsewhere, a distance is a measurement."""
    if COMPARED.fullmatch(name):
        return {"genetic", "kmeans"}.issubset(table.cells.columns)
    while AFTER_CLUSTER.fullmatch(name) and (at := table.cells.get_column_index(name)):
        name = table.cells.columns[at - 1]
    return CLUSTER.fullmatch(name) is not None


def _is_id(table: Table, name: str, values: pl.Series) -> bool:
    if table.is_bare:
        return False
    if not (_are_whole(values.head(100)) and _are_whole(values)):
        return snake_case(name) in ("id", "code")
    if ID_WORDS.search(snake_case(name)):
        return True
    cells = table.cells[name]
    if is_padded(cells).any():
        return True
    if table.cells.width == 1:
        return False
    steps = values.diff().drop_nulls()
    # The rows of a sample lie further apart.
    apart = 1 if table.positions is None else table.positions.diff().drop_nulls()
    if (
        len(values) >= 10
        and (table.positions is None or len(values) == len(cells))
        and (steps == apart).all()
    ):
        return True
    if name != table.cells.to_series(0).name:
        return False
    if not table.header[0].strip():
        return values.is_unique().all()  # the index that pandas and R write
    if len(values) < 20:
        return False
    # Codes of areas have a fixed number of digits, and lead the columns of a geographic file.
    digits = values.abs().log10().floor()
    is_area_code = table.places is not None and digits.n_unique() == 1 and digits[0] >= 5
    return (steps > 0).all() or (is_area_code and values.is_unique().all())


def is_padded(cells: pl.Series) -> pl.Series:
    """No one pads a measurement with zeros, or writes out more digits than a float can hold."""
    if cells.dtype.is_float():
        return pl.repeat(False, len(cells), eager=True)
    return cells.cast(pl.String).str.contains(r"^(0\d+|\d{16,})$")


def snake_case(name: str) -> str:
    """The name in snake case, however it was written."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).strip("_").lower()


def _are_whole(values: pl.Series) -> bool:
    numbers = values.to_numpy()
    return bool((numbers == numbers.round()).all())
