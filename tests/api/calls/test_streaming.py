"""Files read in passes, searches on a cluster, and checkpoints, against the plain fit."""

import socket
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cardume
from cardume.cli import main
from cardume.evolution.checkpoint import Checkpoint
from cardume.workflow.search import remote

N, SMALL = 6000, "400kB"
QUICK = {"k": 3, "effort": "fast"}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    group = np.sort(rng.choice(3, N, p=[0.2, 0.5, 0.3]))  # Sorted, so that batches differ.
    columns = {
        name: rng.normal(20 + 9 * np.roll([0, 1, 3], at)[group]) for at, name in enumerate("abc")
    }
    return pl.DataFrame({"n": range(1, N + 1), **columns, "w": rng.integers(4, size=N)})


def saved(frame, path):
    frame.write_csv(path) if path.suffix == ".csv" else frame.write_parquet(path)
    return path


def changed(frame, name, rows, value):
    return frame.with_columns(frame[name].clone().scatter(rows, value))


def with_blanks(frame):
    frame = changed(frame, "a", range(4000, N, 7), None)
    for name in "abc":
        frame = changed(frame, name, [3000, 3001], None)
    return frame


def both(path, **options):
    whole = cardume.fit(path, **QUICK | options)
    passed = cardume.fit(path, memory=SMALL, **QUICK | options)
    assert "read in passes" in passed.notes[0]
    assert len(passed._data.rows) < N / 4
    return whole, passed


def assert_same(whole, passed):
    assert np.array_equal(passed.labels, whole.labels)
    assert_frame_equal(passed.profiles, whole.profiles, rel_tol=1e-10)
    assert passed.inertia == pytest.approx(whole.inertia, rel=1e-10)
    assert passed.variance_explained == pytest.approx(whole.variance_explained, rel=1e-10)
    assert [note for note in passed.notes if "passes" not in note] == whole.notes


@pytest.mark.parametrize(
    ("suffix", "format"), [("csv", "csv"), ("csv", "parquet"), ("parquet", "parquet")]
)
def test_the_files_are_those_of_a_fit_in_memory(frame, tmp_path, suffix, format):
    path = saved(with_blanks(frame), tmp_path / f"t.{suffix}")
    results = both(path, weights="w")
    assert_same(*results)
    assert np.array_equal(results[0].has_blanks, results[1].has_blanks)
    read = getattr(pl, f"read_{format}")
    files = [
        each.save(tmp_path / str(n), format=format, report=False) for n, each in enumerate(results)
    ]
    assert_frame_equal(read(files[1]), read(files[0]).drop("cluster_by_shape", strict=False))
    assert np.array_equal(cardume.load(tmp_path / "1").assign(path).labels, results[0].labels)


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "range", "log": "a", "column_weights": "b=2"},
        {"method": "kmeans", "effort": "normal", "scale": "none"},
        {"method": "som", "effort": "normal", "grid": "3x3"},
        {"k": None},
    ],
)
def test_options_work_as_in_memory(frame, tmp_path, options):
    assert_same(*both(saved(frame.drop("w"), tmp_path / "t.parquet"), **options))


def test_like_renumbers_the_exact_figures(frame, tmp_path):
    old = cardume.fit(frame.drop("w")[:2000].vstack(frame.drop("w")[-100:]), **QUICK)
    whole, passed = both(saved(frame.drop("w"), tmp_path / "t.csv"), like=old)
    assert not passed.profiles["size"].is_sorted(descending=True)
    assert_same(whole, passed)
    assert np.allclose(passed.clarity, whole.clarity, atol=1e-3)


def test_what_a_sample_would_miss_still_counts(frame, tmp_path):
    frame = frame.with_columns(
        zone=pl.col("w").cast(pl.String), kind=pl.lit("x"), rare=0, sparse=pl.lit(None, float)
    )
    late = {"zone": "007", "kind": "y", "rare": 1, "sparse": 2.5}
    for at, (name, value) in enumerate(late.items()):
        frame = changed(frame, name, 5003 + at, value)
    whole, passed = both(saved(frame, tmp_path / "t.csv"), categories="kind")
    assert passed.columns == whole.columns == [*"abcw", "rare", "kind=x", "kind=y"]
    assert passed.notes[1:4] == whole.notes[:3]


def test_a_cluster_outside_the_sample_is_described(frame, tmp_path):
    path = saved(changed(frame.drop("w"), "a", [5001], 1e4), tmp_path / "t.csv")
    whole, passed = both(path, k=4)
    assert np.array_equal(passed.labels, whole.labels)
    assert passed.descriptions[3].typical_rows == [5001]
    assert "row 5002 (line 5003" in " ".join(passed.notes)


@pytest.mark.parametrize("cell", ["oops", "inf"])
def test_a_late_fault_gives_its_line(frame, tmp_path, cell):
    path = saved(changed(frame.cast(pl.String), "b", 5500, cell), tmp_path / "t.csv")
    with pytest.raises(ValueError, match=r"'b' has .* in row 5501 \(line 5502"):
        cardume.fit(path, memory=SMALL, **QUICK)


def test_assigning_in_passes(frame, tmp_path):
    frame = frame.with_columns(
        kind=pl.when(pl.col("w") > 1).then(pl.lit("x")).otherwise(pl.lit("y"))
    )
    model = cardume.fit(frame, categories="kind", **QUICK).model
    new = changed(changed(with_blanks(frame), "kind", 5900, "z"), "b", 5000, 900.0)
    path = saved(new, tmp_path / "t.csv")
    whole, passed = model.assign(path), model.assign(path, memory=SMALL)
    assert "passes" in passed.summary() and "kind" in passed.drift and len(passed) == N
    assert passed.summary().split("\n\n")[1:] == whole.summary().split("\n\n")[1:]
    assert np.array_equal(passed.unusual, whole.unusual)
    files = [each.save(tmp_path / f"{n}.csv")[0] for n, each in enumerate([whole, passed])]
    assert files[0].read_bytes() == files[1].read_bytes()


def test_the_commands_say_so_and_report_all_rows(frame, tmp_path, capsys):
    path, out = saved(frame, tmp_path / "t.parquet"), tmp_path / "out"
    assert main(f"fit {path} -k 3 --effort fast --memory {SMALL} -o {out}".split()) == 0
    assert main(f"assign {out} {path} --memory {SMALL} -o {tmp_path}/new.parquet".split()) == 0
    assert " ".join(capsys.readouterr().out.split()).count("read in passes") == 2
    assert "6,000" in (out / "report.html").read_text()
    labels = pl.read_parquet(tmp_path / "new.parquet")["cluster"]
    assert labels.equals(pl.read_csv(out / "clusters.csv")["cluster"])


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_failure_while_writing_leaves_nothing(frame, tmp_path, format):
    result = cardume.fit(path := saved(frame, tmp_path / "t.csv"), memory=SMALL, **QUICK)
    saved(changed(frame.cast(pl.String), "b", 5500, "oops"), path)
    with pytest.raises(ValueError, match="oops"):
        result.save(tmp_path / "out", format=format, report=False)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option",
    ["--method regions", "--method paper-ga", "--method som", "--geography 0.5", "--min-size 9",
     "--format xlsx", "--tiers 3,2", "--map png"],
)  # fmt: skip
def test_what_cannot_stream_is_refused(frame, tmp_path, capsys, option):
    path = saved(frame, tmp_path / "t.csv")
    assert main(f"fit {path} -k 3 --memory {SMALL} {option} -o {tmp_path}/out".split()) == 1
    assert "needs all rows in memory" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("suffix", "memory", "is_sent"),
    [("parquet", SMALL, False), ("csv", SMALL, True), ("csv", None, True)],
)
def test_a_scheduler_gives_the_same_clusters(
    frame, tmp_path, scheduler, monkeypatch, suffix, memory, is_sent
):
    path, calls, sent = saved(with_blanks(frame), tmp_path / f"t.{suffix}"), [], remote.sent
    monkeypatch.setattr(remote, "sent", lambda *given: calls.append(1) or sent(*given))
    there = cardume.fit(path, weights="w", memory=memory, scheduler=scheduler, **QUICK)
    assert_same(cardume.fit(path, weights="w", **QUICK), there)
    assert bool(calls) == is_sent


def test_a_scheduler_out_of_reach_or_without_dask(frame, monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(OSError, match="Could not reach a Dask scheduler"):
            cardume.fit(frame, 3, scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ValueError, match=r'pip install "\.\[dask\]"'):
            cardume.fit(frame, 3, scheduler=address)


@pytest.mark.parametrize("options", [{}, {"memory": "20kB"}, {"method": "regions"}])
def test_a_checkpoint_gives_the_uninterrupted_result(tmp_path, monkeypatch, options):
    rows = pl.DataFrame(np.random.default_rng(0).random((200, 4)), ["lon", "lat", "a", "b"])
    path, file = saved(changed(rows, "a", [3, 9], None), tmp_path / "t.csv"), tmp_path / "state"
    options, save, saves = options | {"k": 9, "jobs": 1, "effort": "fast"}, Checkpoint.save, []
    expected = cardume.fit(path, **options)

    def save_and_die(checkpoint):
        checkpoint._due = 0
        save(checkpoint)
        if saves.append(1) or len(saves) == 3:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Checkpoint, "save", save_and_die)
        cardume.fit(path, checkpoint=file, **options)
    with pytest.raises(ValueError, match="other settings"):
        cardume.fit(path, checkpoint=file, seed=1, **options)
    assert np.array_equal(cardume.fit(path, checkpoint=file, **options).labels, expected.labels)
    assert not file.exists()


@pytest.mark.parametrize("options", [{"tiers": "3,2"}, {"method": "kmeans"}, {"min_size": 5}])
def test_what_cannot_resume_is_refused(tmp_path, options):
    with pytest.raises(ValueError, match="`checkpoint` does not work"):
        cardume.fit("unread.csv", 3, checkpoint=tmp_path / "state", **options)
