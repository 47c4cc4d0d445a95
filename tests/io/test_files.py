import bz2
import gzip
import io
import pickle
import zipfile

import numpy as np
import polars as pl
import pytest

from cardume.io import limits
from cardume.io.files import read_file, read_source
from cardume.io.options import FileOptions

CSV = b"id,x\n01,1.5\n02,2\n"
ROWS = [("01", "1.5"), ("02", "2")]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def read(tmp_path, content, **options):
    (tmp_path / "table").write_bytes(content)
    return read_file(tmp_path / "table", FileOptions(**options))


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_parquet_is_known_by_its_content_and_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"id": [36061000100100012, 36061000100100013], "x": [1.5, 2]})
    frame.write_parquet(tmp_path / "table[1].dat")
    assert read_file(tmp_path / "table[1].dat").cells.equals(frame)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", b"PAR1 and then the disk filled up", "damaged"),
        ("a.csv", b"PK\x03\x04", "Excel"),
        ("a.csv.gz", gzip.compress(b"x\n1\n", mtime=0)[:-5], "damaged"),
        ("a.csv.gz", gzip.compress(gzip.compress(b"x\n1\n", mtime=0), mtime=0), "Unpack"),
        ("a.csv.bz2", bz2.compress(b"x\n1\n"), "Unpack"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.xls", b"\xd0\xcf\x11\xe0 and no more", "damaged"),
        ("a.npy", b"\x93NUMPY\x01", "damaged"),
        ("a.npy", pickle.dumps([1]), "not a NumPy array"),
    ],
)
def test_an_unreadable_file_is_named_for_what_it_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_file(tmp_path / name)


def test_a_wrong_path_is_explained(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file"):
        read_file(tmp_path / "absent.csv")
    with pytest.raises(IsADirectoryError, match="folder"):
        read_file(tmp_path)


PACKED = {
    "plain": CSV,
    "gzip": gzip.compress(CSV),
    "joined gzip": gzip.compress(CSV[:7]) + gzip.compress(CSV[7:]),
    "zip": zipped({"a/t.CSV": CSV, "__MACOSX/a/._t.CSV": "\0", "README.txt": "Hello"}),
}


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
def test_packed_or_piped_it_is_the_same_table(tmp_path, monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read(tmp_path, content).cells.rows() == ROWS
    assert read_source("-", FileOptions())[0].cells.rows() == ROWS


def test_one_of_several_tables_in_a_zip_must_be_chosen(tmp_path):
    archive = zipped({"a.csv": "y\n1\n", "b.csv": CSV})
    with pytest.raises(ValueError, match=r"--layer from: a.csv, b.csv"):
        read(tmp_path, archive)
    assert read(tmp_path, archive, layer="B.csv").cells.rows() == ROWS


@pytest.mark.parametrize("member", [None, "a.csv", "a.shp", "xl/workbook.xml"])
def test_a_file_that_expands_beyond_the_limit_is_refused(tmp_path, monkeypatch, member):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 10**6)
    rows = b"1\n" * 10**6
    with pytest.raises(ValueError, match="unpacks to more than 1 MB and 250 times"):
        read(tmp_path, zipped({member: rows}) if member else gzip.compress(rows))


def test_too_many_columns_are_refused(tmp_path):
    for content in (b"1," * 50_000 + b"1\n") * 2, saved(np.ones((2, 50_001))):
        with pytest.raises(ValueError, match="50,001 columns, and the limit is 50,000"):
            read(tmp_path, content)


@pytest.mark.parametrize("kind", ["f2", "f4", ">f8", "g", "i1", ">u8", "?", "O", "U4"])
def test_arrays_of_every_kind_keep_their_values(tmp_path, kind):
    array = np.array([[1, 0, 1], [0, 1, 1]]).astype(kind).T
    tables = [read_source(array, FileOptions())[0]]
    tables += [read(tmp_path, saved(array))] if kind != "O" else []
    for table in tables:
        assert table.is_bare
        assert table.cells["column_1"].dtype != pl.Boolean
        assert [read.values.to_list() for read in table.numbers.values()] == [[1, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    "array", [np.array([1, np.nan]), np.ma.array([1, 9], mask=[0, 1]), [1, None]]
)
def test_one_dimension_is_one_column_and_blanks_stay_blank(array):
    assert read_source(array, FileOptions())[0].cells.rows() == [(1,), (None,)]


def test_records_bring_their_names(tmp_path):
    array = np.array([("01", b"a", 1.5)], [("id", "U2"), ("town", "S1"), ("x", "f8")])
    table = read(tmp_path, saved(array))
    assert table.cells.to_dicts() == [{"id": "01", "town": "a", "x": 1.5}]
    assert not table.is_bare


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((2, 2, 2)), r"shape \(2, 2, 2\)"),
        (np.ones(()), "shape"),
        (np.ones((0, 3)), "at least one"),
        (np.ones(2, complex), "complex"),
        (np.ones(2, [("x", "f8", 3)]), "several values"),
        (np.array([{}, {}]), "never loaded"),
    ],
)
def test_an_array_that_is_no_table_is_refused(tmp_path, array, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, saved(array))


def test_the_parishes_file_needs_no_options(shared_data):
    table = read_file(shared_data / "portugal/raw/parishes_2019.csv")
    measured = [read for read in table.numbers.values() if read.is_numeric]
    assert table.cells.height > 3000
    assert len(measured) > 10
    assert not any(len(read.words) or read.doubt is not None for read in measured)
