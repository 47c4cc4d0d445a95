"""A file as people save it gives the clean file's table, or says what is wrong."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardume.io.delimited import read_delimited
from cardume.io.options import FileOptions

CLEAN = "code,town,x,y\n0101,Águeda,1.5,20\n0102,Évora,-2.25,31\n0103,São João,4.0,12\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return read_delimited(
        text if isinstance(text, bytes) else text.encode(), None, FileOptions(**options)
    )


def numbers(table, name):
    return table.numbers[name].values.to_list()


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "separator hint": "sep=;\n" + EUROPEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "title": "Towns of Portugal\n\n" + CLEAN,
    "padded titles": "Towns,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "title with commas": "Towns, by size, 2009\n" + EUROPEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n"),
    "rows of separators": CLEAN.replace("31\n", "31\n,,,\n") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "empty first column": "," + CLEAN.replace("\n", "\n,")[:-1],
    "totals": CLEAN + "Total,,3.25,63\n",
    "totals and a footnote": CLEAN + "TOTAL:,,3.25,63\n\nFrom the census\n",
    "units": CLEAN.replace("y\n", "y\n,,%,km\n"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "footnote": CLEAN + "Source: INE\n",
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_every_way_of_saving_gives_the_clean_table(text):
    table = read(text)
    assert table.cells.columns == ["code", "town", "x", "y"]
    assert table.cells["code"].to_list() == ["0101", "0102", "0103"]
    assert table.cells["town"].to_list() == ["Águeda", "Évora", "São João"]
    assert numbers(table, "x") == [1.5, -2.25, 4]
    assert numbers(table, "y") == [20, 31, 12]
    assert all(reading.doubt is None for reading in table.numbers.values())


def test_f1_a_late_row_keeps_its_zero_and_its_decimals():
    table = read("id,x\n" + "10001,1\n" * 30000 + "01001,2.5\n")
    assert table.cells["id"][-1] == "01001"
    assert numbers(table, "x")[-1] == 2.5


def test_f2_na_stays_text():
    assert read("iso,x\nZA,1\nNA,2\n").cells["iso"].to_list() == ["ZA", "NA"]


def test_f3_a_mark_is_in_doubt_until_a_cell_or_the_user_settles_it():
    text = "a;b\nx;58.805\ny;3.420\n"
    assert read(text).numbers["b"].doubt == 0
    for table, first in [
        (read(text + "z;1.5\n"), 58.805),
        (read(text + "z;1.200.000\n"), 58805),
        (read("a;b\n0,5;58.805\n1;3.420\n"), 58805),
        (read(text, decimal=","), 58805),
        (read(text, decimal="."), 58.805),
        (read(text.replace(";", ",")), 58.805),
    ]:
        assert (numbers(table, "b")[0], table.numbers["b"].doubt) == (first, None)


def test_f4_no_row_is_lost_to_the_header():
    bare = read("1.5,2.5\n3.5,4.5\n")
    assert numbers(bare, "column_1") == [1.5, 3.5]
    assert "--header" in bare.notes[0]
    assert numbers(read(",a,b\n0,1.5,2\n1,2.5,3\n"), "a") == [1.5, 2.5]


def test_f6_a_totals_row_is_left_out_with_a_note():
    assert "line 5, a row of totals" in read(SAVED_AS["totals"]).notes[0]
    first = read("name,a,b\nPortugal,9,60\np,2,10\nq,3,20\nr,4,30\n")
    last = read("name,a,b\np,2,10\nq,3,20\nr,4,30\n,9,60\n")
    assert numbers(first, "a") == numbers(last, "a") == [2, 3, 4]
    assert numbers(read("name,a,b\np,2,10\nq,3,20\nr,4,30\nTotal,9,21\n"), "a") == [2, 3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "firm,x,y\nShell,380,90\nBP,240,67\nEni,130,32\nTotal,260,101\n",
        "name,x,y\na,1,2\nb,2,1\nc,1,1\nd,4,4\n",
    ],
)
def test_a_row_that_may_be_totals_or_data_is_not_dropped_unasked(text):
    with pytest.raises(ValueError, match=r"Line 5 may be a row of totals.*--no-totals"):
        read(text)
    assert [read(text, totals=totals).cells.height for totals in (True, False)] == [3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "sex,x\nMen,1\nTotal,3\nMen,2\nTotal,5\n",
        "firm,x\nBP,1\nEni,3\nShell,2\nTotal Energies,5\n",
        "a,b,c\n1,5,2\n2,1,2\n3,7,2\n6,2,9\n",
        "name,x\np,1\nq,2\nr,3\ns,\n",
        "name,x\np,NA\nq,2\nr,3\ns,4\n",
        "name,x,y\np,oops,nil\nq,2,1\nr,3,7\ns,4,2\n",
        "x,y\nNA,-\n2,1\n3,7\n4,2\n",
        "name,x\np,oops\nq,2\nr,3\ns,4\n",
    ],
)
def test_rows_that_only_resemble_margins_are_kept(text):
    table = read(text)
    assert (table.cells.height, table.notes) == (4, [])


def test_years_are_column_names():
    assert read("country,2019,2020\nPT,1.5,2\nES,3,4\n").header == ["country", "2019", "2020"]


def test_other_numbers_that_look_like_names_need_a_word_from_the_user():
    text = "0,1,2\n1.5,2,0.1\n3,4.5,0.2\n"
    with pytest.raises(ValueError, match="--no-header"):
        read(text)
    assert read(text, header=True).cells.height == 2
    assert read(text, header=False).cells.height == 3


def test_one_column_may_have_decimal_commas():
    assert numbers(read("x\n1,5\n2\n3,25\n"), "x") == [1.5, 2, 3.25]


def test_columns_may_be_aligned_with_spaces():
    assert numbers(read("  a    b\n1.5   20\n 10  3.5\n"), "b") == [20, 3.5]


def test_repeated_names_are_told_apart_but_remembered():
    table = read("x,x, x_2\n1,2,3\n")
    assert table.cells.columns == ["x", "x_3", "x_2"]
    assert table.header == ["x", "x", " x_2"]


@pytest.mark.parametrize("names", [['5" nail', "nut", "bolt"], ['5" nail', "nut", '6" nail']])
def test_inch_marks_do_not_swallow_rows(names):
    table = read("item,x\n" + "".join(f"{name},1\n" for name in names))
    assert table.cells["item"].to_list() == names


def test_a_row_is_located_past_titles_gaps_and_cells_that_span_lines():
    table = read('Title\n\nname,x\n"two\nlines",1\n\nb,2\n')
    assert table.locate(1) == "row 2 (line 7 of the file)"


def test_other_code_pages_can_be_named():
    assert read("town,x\nŁódź,1\n".encode("cp1250"), encoding="cp1250").cells[0, 0] == "Łódź"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("\n \n", {}, "empty"),
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "Line 3 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "Line 2 has 4 cells"),
        ('a,b\n1,2\n"x,4\n6,7\n', {}, "line 3 has a quotation mark"),
        (bytes(range(256)) * 3 + b"\x81", {}, "--encoding"),
        (CLEAN, {"encoding": "ascii"}, "not ascii"),
        (CLEAN, {"encoding": "klingon"}, "unknown"),
        (CLEAN, {"separator": "::"}, "one character"),
        (CLEAN, {"decimal": ";"}, "--decimal"),
    ],
)
def test_errors_name_the_cause(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.tuples(st.text('abé ,;\t|"\n', max_size=6), st.integers(-9999, 9999)),
        min_size=2,
        max_size=8,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_the_csv_module_writes_is_read_back(rows, separator, decimal, newline):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=newline)
    writer.writerow(["name", "x"])
    writer.writerows((name, f"{x / 100:.2f}".replace(".", decimal)) for name, x in rows)
    table = read(file.getvalue())
    assert table.cells["name"].fill_null("").to_list() == [name for name, _ in rows]
    assert numbers(table, "x") == [x / 100 for _, x in rows]
