"""A workbook as people keep it gives the clean table, or says what is wrong."""

import datetime
import struct
import zipfile

import numpy as np
import polars as pl
import pytest
from xlsxwriter import Workbook

from cardume.io.files import read_file
from cardume.io.options import FileOptions
from cardume.io.output import write_table
from cardume.io.table import typed_table
from cardume.workflow.places.joining import find_join

CLEAN = [["id", "x", "y"], ["01", 1.5, 20], ["02", -2.125, 31], ["03", 4, 12]]
NOTES = [["About this file"], ["Year", 2021], ["Source", "the census"], ["Unit", "people"]]


@pytest.fixture
def read(tmp_path):
    def read(sheets, **options):
        with Workbook(tmp_path / "a.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
                sheet = book.add_worksheet(name)
                if name == "Hidden":
                    sheet.hide()
                for r, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    for c, cell in enumerate(row):
                        if str(cell).startswith("#"):
                            sheet.write_formula(r, c, "=A1", None, cell)
                        else:
                            sheet.write(r, c, cell)
        return read_file(tmp_path / "a.xlsx", FileOptions(**options))

    return read


def numbers(table, name):
    return table.numbers[name].values.to_list()


def assert_clean(table):
    assert table.header == CLEAN[0]
    assert table.cells["id"].to_list() == ["01", "02", "03"]
    assert (numbers(table, "x"), numbers(table, "y")) == ([1.5, -2.125, 4], [20, 31, 12])
    assert all(reading.doubt is None for reading in table.numbers.values())


KEPT_AS = {
    "clean": CLEAN,
    "titles": [["Towns"], ["Exported", 2024], [], *CLEAN],
    "margins": [[], [], *([None, None, *row] for row in CLEAN)],
    "empty rows and columns": [each for row in CLEAN for each in ([row[0], None, *row[1:]], [])],
    "totals and a footnote": [*CLEAN, ["Total", 3.375, 63], [], ["From the census"]],
    "numbers as text": [list(map(str, row)) for row in CLEAN],
    "one decimal comma": [CLEAN[0], ["01", "1,5", 20], *CLEAN[2:]],
    "other sheets": {"Notes": NOTES, "Empty": [], "Data": CLEAN, "Hidden": CLEAN},
    "a far-off remark": dict(enumerate(CLEAN)) | {90_000: [None] * 30 + ["check"]},
}


@pytest.mark.parametrize("sheets", KEPT_AS.values(), ids=KEPT_AS)
def test_every_way_of_keeping_it_gives_the_clean_table(read, sheets):
    assert_clean(read(sheets if "Data" in sheets else {"Data": sheets}))


def test_several_tables_need_a_name_or_a_number(read):
    sheets = {"Notes": NOTES, "Towns": CLEAN, "1": [["z"], [1], [2]]}
    with pytest.raises(ValueError, match=r"several sheets: 'Towns', '1'.*--sheet"):
        read(sheets)
    assert [read(sheets, sheet=s).sheet for s in ("TOWNS", "2", 2, "1")] == [*["Towns"] * 3, "1"]
    with pytest.raises(ValueError, match=r"no sheet '0'.*'Notes', 'Towns'"):
        read(sheets, sheet=0)


def test_the_decimal_option_is_only_about_text(read):
    rows = [["a", "b"], [1.234, "1.234"], [2.345, 2.345]]
    assert read(rows).numbers["b"].doubt == 0
    table = read(rows, decimal=",")
    assert (numbers(table, "a"), numbers(table, "b")) == ([1.234, 2.345], [1234, 2.345])
    assert table.with_decimal_points(["a", "b"]).rows() == [(1.234, "1234"), (2.345, "2.345")]
    assert table.with_numbers(["a", "b"]).rows() == [(1.234, 1234), (2.345, 2.345)]


def test_types_survive_a_totals_row(read):
    day, noon = datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 3, 12)
    rows = [[day, day, True, 36061000100100100, 1.5], [day, noon, False, 7, 2]]
    table = read([["day", "at", "flag", "id", "x"], *rows, ["Total", None, None, None, 3.5]])
    assert table.cells.dtypes == [pl.Date, pl.Datetime, pl.Boolean, pl.Int64, pl.Float64]
    assert table.cells["id"].to_list() == [36061000100100100, 7]
    assert "row 4, a row of totals" in table.notes[0]


def test_error_cells_are_blanks_or_stray_words_and_give_the_sheets_row(read):
    cells = [1, 2, 3, "#N/A", "#DIV/0!", "#REF!", True, "5%", 0.5]
    table = read([[], [], [None, "name", "x"], [], *([None, "a", cell] for cell in cells)])
    assert numbers(table, "x") == [1, 2, 3, None, None, None, None, None, 0.5]
    assert table.numbers["x"].words.to_list() == [5, 6, 7]
    assert table.locate(5) == "row 6 (row 10 of sheet 'Data')"


def test_f7_a_padded_id_still_joins_and_a_tiny_value_is_unchanged(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "x"])
        sheet.write_column(1, 0, [1001, 36061], book.add_format({"num_format": "00000"}))
        sheet.write_column(1, 1, [1.23456789012e-11, 2])
    table = read_file(tmp_path / "a.xlsx")
    boundaries = typed_table(pl.DataFrame({"id": ["36061", "01001"]}), None, None, None)
    assert numbers(table, "x") == [1.23456789012e-11, 2]
    assert find_join(table, boundaries, None, None).shapes.to_list() == [1, 0]


def test_every_bit_of_a_number_survives_writing_and_reading(tmp_path):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(500, 3)) * 10.0 ** rng.integers(-30, 30, (500, 3)))
    write_table(frame, frame.columns, tmp_path / "a.xlsx")
    assert read_file(tmp_path / "a.xlsx").cells.equals(frame)


@pytest.mark.parametrize("corner", [(1_048_575, 16_383), (3_000, 4_000)])
def test_a_far_off_cell_is_refused(read, corner):
    with pytest.raises(ValueError, match="stray cell"):
        read({"Data": dict(enumerate(CLEAN)) | {corner[0]: [None] * corner[1] + [1]}})


def test_an_empty_workbook_or_sheet_is_called_empty(read):
    for options in {}, {"sheet": 1}:
        with pytest.raises(ValueError, match="is empty"):
            read([], **options)


def test_a_header_alone_is_a_table_without_rows(read):
    assert read(CLEAN[:1]).cells.shape == (0, 3)


def test_opendocument_is_read(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        key = "string-value" if kind == "string" else "value"
        return f'<table:table-cell office:value-type="{kind}" office:{key}="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in CLEAN)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="a">{rows}</table:table></a>')
    assert_clean(read_file(tmp_path / "a.ods"))


def test_excel_97_is_read(tmp_path):
    """No dependency writes this format, so here are its records, in a file of ten sectors."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def cell(r, c, value):
        if isinstance(value, str):
            return record(0x204, struct.pack("<4HB", r, c, 0, len(value), 0) + value.encode())
        return record(0x203, struct.pack("<3Hd", r, c, 0, value))

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    book += record(0x85, struct.pack("<I4B", 37, 0, 0, 1, 0) + b"a") + record(10)
    sheet += b"".join(cell(r, c, x) for r, row in enumerate(CLEAN) for c, x in enumerate(row))
    head = struct.pack("<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    sectors = [
        (bytes.fromhex("d0cf11e0a1b11ae1") + head).ljust(512, b"\xff"),
        struct.pack("<10i", -3, -2, *range(3, 10), -2).ljust(512, b"\xff"),
        (entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)).ljust(512, b"\0"),
        (book + sheet + record(10)).ljust(4096, b"\0"),
    ]
    (tmp_path / "a.xls").write_bytes(b"".join(sectors))
    assert_clean(read_file(tmp_path / "a.xls"))
