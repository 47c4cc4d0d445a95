"""How each kind of file starts."""

import re

PARQUET = b"PAR1"
GEOPACKAGE = b"SQLite format 3\0"
SHAPEFILE = b"\0\0\x27\x0a"
ZIP = b"PK\x03\x04"
JSON = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
UNREADABLE = {
    ZIP: "an Excel workbook, or a zip archive with no Shapefile. Save the table as CSV or Parquet",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save the table as CSV or Parquet",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"\x93NUMPY": "a NumPy array. Load it, and use cardume.GeneticKMeans",
}
