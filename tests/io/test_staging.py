"""Whenever writing fails, the folder holds all of the old result or all of the new."""

import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import polars as pl
import pytest

from cardume.io.output import together, write_table

OLD = {"a.csv": "old", "b.json": "old", "stale.png": "old"}
NEW = {"a.csv": "new", "b.json": "new", "deep": None, "deep/c.txt": "new"}


def contents(folder):
    return {
        each.relative_to(folder).as_posix(): each.read_text() if each.is_file() else None
        for each in folder.rglob("*")
    }


def save(folder):
    with together() as stage:
        for name in "a.csv", "b.json", "deep/c.txt":
            stage(folder / name).write_text("new")
        stage.remove(folder / "stale.png")
        stage.remove(folder / "absent.png")


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def folder(tmp_path):
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("is_after", [False, True])
@pytest.mark.parametrize("failure", [disk_full, ctrl_c, interrupt])
def test_a_failure_at_any_point_changes_nothing(folder, monkeypatch, failure, is_after):
    def failing(call):
        def step(*arguments, **options):
            is_due = next(steps) == due
            if is_due and not is_after:
                failure()
            result = call(*arguments, **options)
            if is_due and is_after:
                failure()
            return result

        return step

    calls = [(Path, "mkdir"), (Path, "write_text"), (os, "fsync"), (Path, "replace")]
    for owner, name in calls + [(Path, "unlink")] * (failure is ctrl_c):
        monkeypatch.setattr(owner, name, failing(getattr(owner, name)))
    due = 0
    while True:
        steps = count()
        try:
            save(folder)
        except OSError, KeyboardInterrupt:
            assert contents(folder) == OLD
            due += 1
        else:
            break
    assert contents(folder) == NEW
    # Three folders, writes and flushes, then six renames, which a real Ctrl-C cannot stop.
    assert due == (9 if failure is ctrl_c else 15)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("room", [100, 4_000])
def test_a_disk_that_fills_within_a_file_leaves_nothing(tmp_path, suffix, room):
    resource = pytest.importorskip("resource")
    frame = pl.DataFrame({"x": [n**0.5 for n in range(5 if suffix == ".xlsx" else 5_000)]})
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        with pytest.raises(OSError, match="Nothing was changed"), together() as stage:
            write_table(frame, ["x"], stage(tmp_path / "new" / f"a{suffix}"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert contents(tmp_path) == {}


def test_a_folder_in_a_files_place_undoes_the_rest(folder):
    (folder / "deep" / "c.txt").mkdir(parents=True)
    with pytest.raises(OSError, match="Nothing was changed"):
        save(folder)
    assert contents(folder) == OLD | {"deep": None, "deep/c.txt": None}


def test_any_thread_may_save(folder):
    with ThreadPoolExecutor() as pool:
        pool.submit(save, folder).result()
    assert contents(folder) == NEW
