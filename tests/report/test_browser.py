"""The report in Chromium, with the network off."""

import numpy as np
import polars as pl
import pytest

import cardume

NAMES = [
    "</script><b>",
    "a.b",
    "x[1]",
    'it\'s "so" \\',
    "{{7*7}}",
    "<img src=x>",
    "constructor",
    "<!--",
]


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and afterwards fails if it complained or asked for anything."""
    context, faults = browser.new_context(offline=True), []

    def show(subject, width=1200):
        path, page = tmp_path / "report.html", context.new_page()
        path.write_text(subject.report(), "utf-8")
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        for panel in page.locator(".panel:visible").all():
            assert panel.evaluate(
                "p => [...p.querySelectorAll('.role-mark')].some(g => g.getBBox().width > 5)"
            )
        assert page.evaluate("document.documentElement.scrollWidth") == width
        return page

    yield show
    context.close()
    assert faults == []


def table(names):
    rng = np.random.default_rng(0)
    rows = (
        rng.normal(size=(60, len(names))) + 9 * rng.normal(size=(3, len(names)))[np.arange(60) % 3]
    )
    lon, lat = np.divmod(np.arange(60), 8)
    return pl.DataFrame(rows, schema=names, orient="row").with_columns(
        name=pl.Series([f"{NAMES[row % 8]} {row}" for row in range(60)]), lon=lon / 3, lat=lat / 3
    )


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "{{7*7}} it's a.b[1].csv"
    table(NAMES).write_csv(path)
    return cardume.fit(path, 3, names=[NAMES[0], NAMES[3], NAMES[4]])


def texts(page, selector):
    return [each.replace("\u2060", "") for each in page.locator(selector).all_text_contents()]


def test_users_text_shows_as_text_and_every_mark_is_drawn(show, result):
    page = show(result)
    assert "{{7*7}} it's a.b[1].csv" in page.title()
    assert texts(page, "#chooser button") == [f"1 {NAMES[0]}", f"2 {NAMES[3]}", f"3 {NAMES[4]}"]
    assert set(NAMES) <= set(texts(page, "#profiles .role-axis-label text"))
    assert page.locator("img").count() == 0
    for section in "map", "scatter":
        assert page.locator(f"#{section} .mark-symbol > [data-cluster]").count() == 60
    cells = [float(each) for each in texts(page, "#profiles .role-mark text")]
    np.testing.assert_allclose(cells, result.profiles[NAMES].to_numpy().T.ravel(), atol=0.06)


def test_hovering_names_the_row_and_its_cluster(show, result):
    page, clusters = show(result), dict(result.table["name", "cluster_name"].rows())
    for section in "map", "scatter":
        page.locator(f"#{section} .mark-symbol > [data-cluster]").last.scroll_into_view_if_needed()
        page.wait_for_timeout(100)  # Scrolling hides the tip.
        page.locator(f"#{section} .mark-symbol > [data-cluster]").last.hover()
        name, cluster, *_ = texts(page, "#tip:visible b")
        assert cluster[2:] == clusters[name]


def test_choosing_a_cluster_highlights_it_everywhere(show, result):
    page = show(result)

    def bright():
        script = """marks => [...new Set(marks.filter(m => getComputedStyle(m).opacity > 0.5)
            .map(m => m.dataset.cluster))].sort().join('')"""
        return {
            page.locator(f"#{section} [data-cluster]").evaluate_all(script)
            for section in ("groups", "map", "profiles", "scatter")
        }

    assert bright() == {"123"}
    page.locator("#chooser button").nth(1).press("Enter")
    assert bright() == {"2"} and page.locator("[aria-pressed=true]").count() == 2
    page.locator("#map .mark-symbol > [data-cluster='3']").last.click()
    assert bright() == {"3"}
    page.keyboard.press("Escape")
    assert bright() == {"123"}


@pytest.mark.parametrize("pair", [NAMES[:2], NAMES[2:4], NAMES[6:]])
def test_two_columns_name_their_axes_on_a_phone(show, pair):
    page = show(cardume.fit(table(pair), tiers="3,2"), width=360)
    assert texts(page, "#scatter .role-axis-title text") == pair
    assert page.locator("#tiers [data-cluster]").count() == 9


def test_a_self_organizing_map_has_its_planes(show):
    page = show(cardume.fit(table(NAMES), 3, method="som", grid="3x4"))
    assert texts(page, "#som .role-title-text text")[2:] == NAMES
    assert page.locator("#som .mark-rect > [data-cluster]").count() == 12 * (2 + len(NAMES))


def test_a_comparison_has_a_panel_for_each_method(show):
    truth = np.array(NAMES[:3])[np.arange(60) % 3]
    comparison = cardume.compare(table(NAMES), 3, truth, seeds=1)
    page = show(comparison, width=360)
    for section in "confusion", "map", "scatter":
        assert page.locator(f"#{section} svg").count() == len(comparison.methods)
    assert set(NAMES[:3]) <= set(texts(page, "#confusion .role-axis-label text"))


def test_one_column_with_no_groups_and_a_tiny_table_are_drawn(show):
    noise = pl.DataFrame({"x": np.random.default_rng(0).random(200)})
    assert show(cardume.fit(noise)).inner_text("h1") == "No groups were found"
    assert show(cardume.fit(noise[:3], 3)).inner_text("h1") == "3 clusters"


def test_portugal_has_every_municipality(show, shared_data):
    result = cardume.fit(shared_data / "portugal/municipalities_2009.gpkg", 4, columns="*_pct")
    page = show(result)
    areas = page.locator("#map .mark-shape").first.locator("path")
    assert areas.count() == 278
    page.locator("#map svg").scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    for area in areas.all()[::20]:  # Some lie under a border, or curl around their middle.
        area.hover(force=True)
        if tip := texts(page, "#tip:visible b"):
            break
    names = [result._data.source.label_row(row) for row in range(278)]
    assert tip[1] == str(result.labels[names.index(tip[0])])


def test_thirty_clusters_all_show_in_the_bar_and_a_phone_says_to_scroll(show):
    result = cardume.fit(table(NAMES), 30, effort="fast", k_max=2)
    wide, phone = show(result), show(result, width=390)
    bar = "e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
    assert wide.locator("#chooser > div").evaluate(bar)
    assert (wide.locator(".wide").count(), phone.locator("#profiles .wide").count()) == (0, 1)
