import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl
import pytest

import cardume
from cardume.api.files.targets import CHARTS
from cardume.api.pages import gallery
from cardume.api.pages.result_page import for_reader
from cardume.charts.curves import progress
from cardume.cli import main
from cardume.report import bundle
from cardume.workflow.arithmetic.components import principal_components
from cardume.workflow.judge import plain


def blobs(rows=120, columns=3, k=3):
    rng = np.random.default_rng(0)
    centers = 8 * rng.normal(size=(k, columns))
    return pl.DataFrame(rng.normal(size=(rows, columns)) + centers[np.arange(rows) % k])


def records(chart):
    return json.loads(chart.data.values)


@pytest.fixture(scope="module")
def result():
    return cardume.fit(blobs().with_columns(secret=pl.lit("hush")), 3)


def test_the_report_repeats_exactly_and_holds_no_unused_column(result):
    again = cardume.fit(blobs().with_columns(secret=pl.lit("hush")), 3)
    assert result.report() == again.report()
    assert "hush" not in result.report()


@pytest.mark.parametrize("call", [cardume.fit, partial(cardume.compare, seeds=1)])
def test_a_result_pickles_after_its_report_is_made(call):
    made = call(blobs(), 3)
    report = made.report()
    assert pickle.loads(pickle.dumps(made)).report() == report


def test_a_failed_report_leaves_no_file(result, tmp_path, monkeypatch):
    monkeypatch.setattr("cardume.api.results.result.render", lambda contents: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result.save(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_earlier_report_needs_force_and_never_outlives_its_fit(result, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises((OSError, ValueError), match=r"report\.html"):
        result.save(tmp_path)
    result.save(tmp_path, force=True)
    assert (tmp_path / "report.html").read_bytes() == result.report().encode()
    result.save(tmp_path, force=True, report=False)
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(("verb", "chart"), [("fit", "profiles"), ("compare", "agreement")])
def test_commands_write_the_report_or_the_images(verb, chart, tmp_path):
    blobs(30).write_csv(tmp_path / "in.csv")
    words = [verb, str(tmp_path / "in.csv"), "-k", "3", *["--seeds", "1"] * (verb == "compare")]
    assert main([*words, "-o", str(tmp_path / "a")]) == 0
    assert main([*words, "-o", str(tmp_path / "b"), "--no-report", "--charts", "svg"]) == 0
    assert (tmp_path / "a/report.html").exists() and not (tmp_path / "b/report.html").exists()
    assert "role-mark" in (tmp_path / f"b/charts/{chart}.svg").read_text()


def test_charts_are_valid_show_in_a_notebook_and_save(result, tmp_path):
    som = cardume.fit(blobs(columns=30), 3, method="som", grid="3x4")
    for charts in som.charts, cardume.compare(blobs(30), 3, np.arange(30) % 3, seeds=1).charts:
        assert set(charts) <= set(CHARTS)
        for chart in charts.values():
            chart.to_dict(validate=True)
    assert "text/html" in result.charts["profiles"]._repr_mimebundle_()
    result.charts["profiles"].save(tmp_path / "x.png")
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(KeyError, match="choose from profiles"):
        result.charts["map"]


def test_a_split_of_data_with_no_groups_is_not_presented_as_a_finding():
    table = pl.DataFrame(np.random.default_rng(0).random((300, 3)))
    whole, split = (cardume.fit(table, k).report() for k in (None, 3))
    assert all("<h1>No groups were found</h1>" in each for each in (whole, split))
    assert 'class="card"' not in whole and 'id="profiles"' not in whole
    assert "<h2>An arbitrary split</h2>" in split and "<dt>Stability</dt>" not in split
    assert "arbitrary" in cardume.fit(table, 3).charts["profiles"].title.subtitle[0]


def test_misleading_shapes_get_the_better_labels_beside_them():
    result = cardume.fit(pl.DataFrame(cardume.datasets.stretched()[0]), scale="none")
    found, better = (
        [each["cluster"] for each in records(panel)] for panel in result.charts["scatter"].concat
    )
    assert found != better
    assert sorted(np.bincount(better)[1:]) == sorted(
        result.table["cluster_by_shape"].unique_counts()
    )


def test_sampled_points_keep_their_names_places_and_clusters(monkeypatch):
    monkeypatch.setattr(gallery, "MOST_POINTS", 50)
    table = blobs(columns=2).with_columns(name=pl.format("n{}", pl.int_range(pl.len())))
    blank = pl.DataFrame([(None, None, "empty")], table.schema, orient="row")
    result = cardume.fit(pl.concat([blank, table]), 3)
    rows = {row["name"]: row for row in result.table.to_dicts()}
    points = records(result.charts["scatter"])
    assert len(points) == 50 and "A sample of 50 of the 120 rows" in result.report()
    for point in points:
        row = rows[point["name"]]
        assert point["cluster"] == row["cluster"]
        assert point["y"] == pytest.approx(row["column_1"], abs=0.01)


@pytest.mark.parametrize("columns", [5, 310])
def test_principal_components_are_scikit_learns(columns):
    from sklearn.decomposition import PCA

    rows = blobs(columns=columns).to_numpy()
    (xy, shares), pca = principal_components(rows), PCA(2, svd_solver="full")
    np.testing.assert_allclose(abs(xy), abs(pca.fit_transform(rows)), atol=1e-6)
    np.testing.assert_allclose(shares, pca.explained_variance_ratio_)


@pytest.mark.parametrize("work", [10**9, 1])
def test_plain_k_means_is_scored_on_the_searchs_own_terms(work, monkeypatch):
    monkeypatch.setattr(plain, "WORK", work)
    table = blobs(2400).with_columns(w=pl.int_range(pl.len()) % 7 + 1)
    result = cardume.fit(table, 3, weights="w")
    (figure,) = result.charts.figures("progress")
    ends = [each["value"] for each in records(figure.chart.layer[0])]
    assert min(ends) == pytest.approx(result.inertia, rel=0.01)
    assert ("a sample of 2,000 rows" in figure.caption) == (work == 1)


def test_a_maps_units_have_the_numbers_of_their_rows():
    result = cardume.fit(blobs(101), 3, method="som", grid="4x5")
    units = np.array([each["cluster"] for each in records(result.charts["u-matrix"].concat[1])])
    assert (units[result._estimator.units_] == result.labels).all()


def test_the_bundle_is_built_once_and_embedded_once(result, monkeypatch):
    script = bundle.vega_bundle()
    monkeypatch.delattr(bundle.vl_convert, "javascript_bundle")
    assert bundle.vega_bundle.__wrapped__() == script
    assert result.report().count(script) == 1 and not re.search("(?i)</script|<!--", script)


@pytest.mark.parametrize("blocked", range(4))
def test_the_bundle_bears_rivals_and_folders_it_cannot_write(blocked, tmp_path, monkeypatch):
    script = "x" * 10**6
    monkeypatch.setattr(bundle, "__file__", str(tmp_path / "bundle.py"))
    monkeypatch.setattr(bundle.Path, "home", lambda: tmp_path)
    monkeypatch.setattr(bundle, "spare_folder", lambda: tmp_path / "spare")
    monkeypatch.setattr(bundle.vl_convert, "javascript_bundle", lambda: script)
    for name in ["__pycache__", ".cache", "spare"][:blocked]:
        (tmp_path / name).touch()  # A file in the way stops even the superuser.
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: bundle.vega_bundle.__wrapped__(), range(32))) == {script}
    assert {each.read_text() for each in tmp_path.rglob("*.js")} == (
        {script} if blocked < 3 else set()
    )
    monkeypatch.setattr(bundle.vl_convert, "__version__", "next")
    monkeypatch.setattr(bundle.vl_convert, "javascript_bundle", lambda: "new")
    assert bundle.vega_bundle.__wrapped__() == "new"


def test_progress_hides_rounding_error_and_owns_up_to_a_start_off_the_chart():
    flat = progress(np.array([80, 80 + 5e-14]), ("x", "y"), [80 - 5e-14]).to_dict()
    low, high = flat["layer"][1]["encoding"]["y"]["scale"]["domain"]
    assert high - low > 0.5 and "title" not in flat
    assert "at 1,040" in progress(np.array([1040.0, 850]), ("x", "y"), [851]).title.text[0]


def test_advice_on_options_is_left_out_and_facts_are_kept():
    texts = {
        "Wild: a.b is 9.5. If it is right, try --asinh a.b.": "Wild: a.b is 9.5.",
        "Read sheet 'a'. --sheet chooses another.": "Read sheet 'a'.",
        "Two pairs hold places: choose with --lon.": "Two pairs hold places.",
    }
    facts = ["With no -k, --min-size allowed: 5.", "Left out: a--b, top-k."]
    assert for_reader([*texts, *facts]) == [*texts.values(), *facts]


@pytest.mark.parametrize("rows", [30, 200])
def test_no_groups_in_few_rows_is_called_weak_evidence(rows):
    result = cardume.fit(np.random.default_rng(0).random((rows, 2)))
    assert result.verdict == "none" and "give `k`" in result.summary(10**4)
    assert ("weak evidence" in result.headline[0]) == (rows < 50)
    assert "To split them" not in result.report()


def test_the_title_claims_no_more_than_the_verdict(shared_data):
    result = cardume.fit(shared_data / "portugal/municipalities_2009.csv", columns="*_pct")
    assert result.verdict == "overlapping"
    assert f"<h1>{result.k} clusters, with no clear gaps</h1>" in result.report()


def test_an_image_of_the_profiles_names_the_clusters(result, tmp_path):
    result.named(["Ash", "Elm", "Oak"]).charts["profiles"].save(tmp_path / "x.svg")
    assert ">2 Elm<" in (tmp_path / "x.svg").read_text()
