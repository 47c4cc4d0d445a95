import csv
import datetime
import errno
import os

import polars as pl
import pytest

from cardume.io.output import check_target, write_csv


def written(tmp_path, frame):
    write_csv(frame, frame.columns, tmp_path / "out.csv")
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


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "Disk full"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    target = tmp_path / "out.csv"
    target.write_text("earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        write_csv(pl.DataFrame({"x": [1]}), ["x"], target)
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "earlier"


def test_the_input_is_protected_under_any_name_even_with_force(tmp_path):
    (tmp_path / "in.csv").write_text("x")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    with pytest.raises(FileExistsError, match="is the input"):
        check_target(tmp_path / "link.csv", inputs=[None, tmp_path / "in.csv"], force=True)


def test_a_file_in_the_way_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("x")
    with pytest.raises(NotADirectoryError, match="out is a file"):
        check_target(tmp_path / "out" / "deep" / "clusters.csv", inputs=[], force=False)
