"""How each kind of file starts."""

import re

PARQUET = b"PAR1"
GEOPACKAGE = b"SQLite format 3\0"
SHAPEFILE = b"\0\0\x27\x0a"
ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b"
NPY = b"\x93NUMPY"
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # Newer ones too, if they have a password.
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
JSON = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
UNREADABLE = {
    re.compile(rb"\x1f\x8b|PK\x03\x04"): "an archive within an archive. Unpack it first",
    re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]"): (
        "packed, but not with gzip or zip alone. Unpack it first"
    ),
    re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)"): (
        "a web page or XML, whatever its name says. Save the table as .xlsx or CSV"
    ),
}
