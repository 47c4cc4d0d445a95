import gzip

import polars as pl
import pytest

from cardume.io.files import read_file


def test_parquet_is_known_by_its_content_and_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"id": [36061000100100012, 36061000100100013], "x": [1.5, 2]})
    frame.write_parquet(tmp_path / "table[1].dat")
    assert read_file(tmp_path / "table[1].dat").cells.equals(frame)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", b"PAR1 and then the disk filled up", "damaged"),
        ("a.csv", b"PK\x03\x04", "Excel"),
        ("a.csv.gz", gzip.compress(b"x\n1\n"), "Unpack"),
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
