"""A file read in batches is the file read whole."""

import gzip
import resource

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cardume import KMeans
from cardume.io import memory
from cardume.io.batches import memory_needed, open_batches
from cardume.io.files import read_file
from cardume.io.options import FileOptions

N = 1500
ROWS = [f"r{i},{i % 97 + 1},{i % 13}.5" for i in range(N)]
SUMS = f"{sum(i % 97 + 1 for i in range(N))},{sum(i % 13 + 0.5 for i in range(N))}"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("cardume.io.batches.FEWEST_VALUES", 2**9)


def text(rows=ROWS, above="name,a,b\n", below="", **changes):
    changed = [changes.get(f"r{i}", row) for i, row in enumerate(rows)]
    return above + "\n".join(changed) + "\n" + below


def semicolons(cell):
    return text([f"r{i};{i % 7};{cell}" for i in range(N)], "name;a;b\n")


TEXTS = {
    "plain": text(),
    "no last newline": text()[:-1],
    "no header": text([row.partition(",")[2] for row in ROWS], ""),
    "titles and units": text(above="My survey\n\nname,a,b\n,kg,cm\n"),
    "empty rows": text([row + "\n\n,," * (i % 3 == 0) for i, row in enumerate(ROWS)]),
    "totals and footnote": text(below=f"Total,{SUMS}\n\nSource: us\n"),
    "unlabelled totals": text(below=f"World,{SUMS}\n"),
    "totals first": text(above=f"name,a,b\nTotal,{SUMS}\n"),
    "total is a category": text(below="Total,1,2\n", r700="Total,3,4"),
    "quoted newlines": text([f'"r\n""{i}"",\nx",{i % 9},2.5' for i in range(N)]),
    "stray quotes": text(r400='5" nail,1,2', r1300='"a\nb",1,2'),
    "short rows": text([row if i % 5 < 4 else f"r{i},1" for i, row in enumerate(ROWS)]),
    "windows": "\ufeff" + text().replace("\n", "\r\n"),
    "old mac": text().replace("\n", "\r"),
    "doubled returns": text().replace("\n", "\r\r\n"),
    "idle columns": text([row + ",," for row in ROWS], "name,a,b,,\n", r800="r,1,2,,late"),
    "a mark settled late": semicolons("1.234").replace("r900;4;1.234", "r900;4;2,5"),
    "a mark never settled": semicolons("1.234"),
    "spaces": text().replace(",", "  "),
    "few rows": text(ROWS[:5]),
}


def assert_same(path, options=FileOptions()):  # noqa: B008
    whole, batches = read_file(path, options), open_batches(path, options, 1e5)
    parts, form = list(batches), batches.form
    assert len(parts) > 2 or batches.length < 10
    assert (form.header, form.notes, form.is_bare) == (whole.header, whole.notes, whole.is_bare)
    assert_frame_equal(pl.concat(part.cells for part in parts), whole.cells)
    assert batches.length == whole.cells.height
    for name, reading in whole.numbers.items():
        assert pl.concat(part.numbers[name].values for part in parts).equals(reading.values)
        assert parts[0].numbers[name].doubt == reading.doubt
    for part in parts:
        for row in 0, part.cells.height - 1:
            assert part.locate(row) == whole.locate(part.position(row))


@pytest.mark.parametrize("kind", TEXTS)
def test_text_reads_as_it_does_whole(tmp_path, kind):
    (path := tmp_path / "t.csv").write_bytes(TEXTS[kind].encode())
    assert_same(path)


def test_gzip_and_a_given_encoding(tmp_path):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(text(r900="é,1,2").encode("utf-16")))
    assert_same(path, FileOptions(encoding="utf-16"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(r900="é,1,2").encode("cp1252"), "Line 902 .* not UTF-8.*--encoding"),
        (text().encode("utf-16"), "Line 1 .* not UTF-8"),
        (text().encode("utf-16-le"), "Line 1 .* not UTF-8"),
        (text(r5='"a\nb",1,2', r900="a,1,2,3").encode(), "Line 903 has 4 cells"),
        (text(r900='"a,1,2').encode(), "line 902 has a quotation mark"),
        (text(below="Total,1,2\n").encode(), "Line 1502 may be a row of totals"),
        (gzip.compress(text().encode())[:-99], "damaged"),
    ],
    ids=range(7),
)
def test_faults_give_their_line(tmp_path, content, message):
    (path := tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        list(open_batches(path, FileOptions(), 1e5))


def test_gzip_may_expand_no_more_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("cardume.io.limits.ALWAYS_UNPACKED", 10**6)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 10**6))
    with pytest.raises(ValueError, match="unpacks to more than"):
        open_batches(path, FileOptions())


def test_arrays_and_parquet(tmp_path):
    values = np.random.default_rng(0).normal(size=(N, 3))
    np.save(tmp_path / "t.npy", np.asfortranarray(values))
    late = ["1.234"] * (N - 1) + ["2,5"]
    pl.DataFrame(values).with_columns(late=pl.Series(late)).write_parquet(tmp_path / "t.parquet")
    assert_same(tmp_path / "t.npy")
    assert_same(tmp_path / "t.parquet")


def test_a_folder_is_one_table_in_natural_order(tmp_path):
    for number, values in {2: range(700), 10: [0.5] * 700, 11: []}.items():
        (folder := tmp_path / f"year={number}").mkdir()
        pl.DataFrame({"a": values}).write_parquet(folder / "part.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read_file(tmp_path).cells[699:701].rows() == [(699.0, 2), (0.5, 10)]
    assert_same(tmp_path)
    pl.DataFrame({"b": [1]}).write_parquet(tmp_path / "z.parquet")
    with pytest.raises(ValueError, match="only one has the column"):
        read_file(tmp_path)


def test_other_kinds_are_never_too_large(tmp_path):
    (path := tmp_path / "t.txt").write_text('{"type": "FeatureCollection"}')
    assert memory_needed(path) == 0


def test_every_limit_on_memory_counts(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/memory.max").write_text("7000000\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "own").write_text("0::/job/step\n")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "own")
    assert memory.allowed_memory(None) == 7e6
    monkeypatch.setattr(
        resource, "getrlimit", lambda kind: (5e6 * (kind == resource.RLIMIT_DATA), -1)
    )
    assert memory.allowed_memory(None) == 5e6
    assert (memory.allowed_memory("1.5 gb"), memory.allowed_memory("2GiB")) == (1.5e9, 2**31)
    for wrong in "lots", "4", "-1GB":
        with pytest.raises(ValueError, match="--memory"):
            memory.allowed_memory(wrong)


def test_estimators_take_a_path(tmp_path):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(N, 2)), ["x", "y"])
    frame.write_csv(path := tmp_path / "t.csv")
    model, expected = (KMeans(3, random_state=0).fit(each) for each in (path, frame))
    assert model.feature_names_in_.tolist() == ["x", "y"]
    assert np.array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert np.array_equal(model.predict(str(path)), expected.labels_)
    path.write_text(text())
    with pytest.raises(ValueError, match=r"'name' has 'r0' in row 1 \(line 2"):
        KMeans(3).fit(path)
