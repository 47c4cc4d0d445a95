import csv
import datetime

import openpyxl
import polars as pl
import pytest

from cardume.io.files import read_file
from cardume.io.output import check_target, write_table


def written(tmp_path, frame):
    write_table(frame, frame.columns, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", "--A1"])
def test_a_formula_gets_an_apostrophe_in_cells_and_in_names(tmp_path, cell):
    assert written(tmp_path, pl.DataFrame({cell: [cell]})) == [["'" + cell]] * 2


@pytest.mark.parametrize("cell", ["-1.5", "+2", "-1e-3", "-1,5", "-5%", "-", "a=b", 'a,"b"\nc'])
def test_numbers_and_plain_text_do_not(tmp_path, cell):
    assert written(tmp_path, pl.DataFrame({"x": [cell]}))[1] == [cell]


def test_types_that_csv_lacks_are_spelled_out(tmp_path):
    cells = {"a": [b"\x01\xff"], "b": [[1, 2]], "c": [datetime.timedelta(hours=1)], "d": ["=A1"]}
    frame = pl.DataFrame(cells, schema_overrides={"d": pl.Categorical})
    assert written(tmp_path, frame)[1] == ["01ff", "[1, 2]", "1:00:00", "'=A1"]


def in_excel(tmp_path, frame):
    write_table(frame, frame.columns, tmp_path / "out.xlsx")
    return list(openpyxl.load_workbook(tmp_path / "out.xlsx").active)


@pytest.mark.parametrize(
    "text", ["=1+1", "{=A1}", "https://example.org", "0101", "1e5", "#N/A", " a\nb ", "<r>&</r>"]
)
def test_text_stays_text_in_excel(tmp_path, text):
    for (cell,) in in_excel(tmp_path, pl.DataFrame({text: [text]})):
        assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_excel_gets_each_type_or_else_text_that_loses_nothing(tmp_path):
    noon = datetime.datetime(2024, 1, 2, 12)
    pairs = [
        *((same, same) for same in (0.1 + 0.2, -7, 10**15 - 1, True, noon, None)),
        (36061000100100013, "36061000100100013"),
        (float("nan"), None),
        (float("-inf"), "-inf"),
        (datetime.date(1850, 1, 2), "1850-01-02"),
        ([1, 2], "[1, 2]"),
    ]
    frame = pl.DataFrame({str(place): [given] for place, (given, _) in enumerate(pairs)})
    assert [cell.value for cell in in_excel(tmp_path, frame)[1]] == [found for _, found in pairs]


def test_a_long_workbook_keeps_every_cell_in_its_place(tmp_path):
    number = pl.int_range(5_010)
    start = datetime.datetime(1900, 3, 1)
    moment = start + pl.duration(seconds=number * 1_000_003)
    frame = pl.select(
        gaps=pl.when(number % 3 > 0).then(number / 7),
        moment=moment,
        day=moment.dt.date(),
        time=moment.dt.time(),
        text=pl.format("<{}&", number),
    )
    header, *rows = ([cell.value for cell in row] for row in in_excel(tmp_path, frame))
    assert header == frame.columns
    assert rows == list(map(list, frame.cast({"day": pl.Datetime}).rows()))
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True).active.max_row == 5_011


def test_characters_that_xml_lacks_come_back_from_a_workbook(tmp_path):
    frame = pl.DataFrame({"text": ["a\x01b", "a\rb", "_x0041_", "]]>"], "x": [1, 2, 3, 4]})
    write_table(frame, frame.columns, tmp_path / "out.xlsx")
    assert read_file(tmp_path / "out.xlsx").cells.equals(frame)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"x": range(1_048_576)}, "1,048,576 rows"),
        ({str(place): [1] for place in range(16_385)}, "16,385 columns"),
        ({"x": ["a", "a" * 32_768]}, "Row 2 of column 'x'"),
    ],
)
def test_a_table_beyond_excel_is_refused_before_anything_is_written(tmp_path, cells, message):
    with pytest.raises(ValueError, match=message):
        in_excel(tmp_path, pl.DataFrame(cells))
    assert not list(tmp_path.iterdir())


def test_f5_long_ids_are_written_back_unchanged(tmp_path):
    text = "id,x\n36061000100100012,1\n36061000100100013,2\n"
    (tmp_path / "in.csv").write_text(text)
    table = read_file(tmp_path / "in.csv")
    for name in "out.csv", "out.xlsx", "out.parquet":
        write_table(table.with_numbers(["x"]), table.header, tmp_path / name)
        assert read_file(tmp_path / name).cells.write_csv() == text


def test_the_input_is_protected_under_any_name_even_with_force(tmp_path):
    (tmp_path / "in.csv").write_text("x")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    with pytest.raises(FileExistsError, match="is the input"):
        check_target(tmp_path / "link.csv", inputs=[None, tmp_path / "in.csv"], force=True)


def test_a_file_in_the_way_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("x")
    with pytest.raises(NotADirectoryError, match="out is a file"):
        check_target(tmp_path / "out" / "deep" / "clusters.csv", inputs=[], force=False)
