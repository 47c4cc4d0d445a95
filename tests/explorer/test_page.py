"""Using the page: by mouse, keyboard and touch, through links, and on a table of one's own."""

import geopandas
import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from cardume import datasets
from cardume.charts.palette import color

MARKUP = "<img src=x onerror=alert(1)>"


def drag(tab, start, end):
    tab.page.mouse.move(*tab.on_screen(start))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.on_screen(end), steps=5)
    tab.page.mouse.up()
    tab.wait()


def test_dragging_a_center_rescues_a_bad_start(visit):
    tab = visit("seed=2&step=99")
    before, stuck = tab.centers(), tab.costs("#costs [data-cost]")[-1]
    drag(tab, before[1], [0, 4])
    assert np.allclose(tab.centers(), [before[0], [0, 4], before[2]], atol=0.05)
    tab.finish()
    assert tab.costs("#costs [data-cost]")[-1] < stuck / 5


def test_a_link_brings_back_the_view_and_tabs_keep_apart(visit):
    tab = visit("data=uneven&k=4&step=3", permissions=["clipboard-read", "clipboard-write"])
    drag(tab, tab.centers()[0], [3, 3])
    moved = tab.centers()
    tab.page.get_by_label("Add points").check()
    drag(tab, [4, -3], [7, -3])
    assert np.allclose(tab.centers(), moved, atol=1e-3)
    assert "Remove 6 added points" in tab.text("#clear")
    tab.click("Move centers")
    tab.click("Copy link")
    expect(tab.page.locator("#share")).to_have_text("Copied")
    other = visit(tab.page.evaluate("navigator.clipboard.readText()").partition("#")[2])
    assert other.text("#cost") == tab.text("#cost")
    assert np.allclose(other.centers(), tab.centers(), atol=1e-3)

    before = tab.picture()
    other.set("data", "stretched")
    other.finish()
    tab.click("Back")
    assert tab.picture() != before
    tab.click("Move centers")
    assert tab.picture() == before


def test_the_keyboard_does_everything(visit):
    tab = visit()
    press = tab.page.keyboard.press
    for key in "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft":
        press(key)
    assert tab.page.input_value("#scrub") == "2"
    press("Space")
    expect(tab.page.locator("#next")).to_have_text("Converged")
    assert tab.text("#play") == "Play"

    before = tab.centers()
    tab.page.focus("#reseed")
    press("Tab")
    press("Shift+ArrowUp")
    tab.wait()
    assert np.allclose(np.sign((tab.centers() - before).round(2)), [[0, 1], [0, 0], [0, 0]])
    tab.page.focus("#adding")
    for key in "Space", "ArrowLeft", "Enter":
        press(key)
    expect(tab.page.locator("#clear")).to_have_text("Remove 1 added point")


def test_a_phone_shows_it_all_and_drags_by_touch(visit):
    tab = visit("race=true", viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    tab.page.wait_for_selector(".runner")
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360
    touch = tab.page.context.new_cdp_session(tab.page)
    for kind, spots in ("Start", tab.centers()[:1]), ("Move", [[-3, 3]]), ("End", []):
        points = [dict(zip("xy", tab.on_screen(spot), strict=True)) for spot in spots]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(tab.page.locator("#next")).to_have_text("Move centers")
    assert np.allclose(tab.centers()[0], [-3, 3], atol=0.1)


@pytest.mark.parametrize("link", ["k=99", "k=abc", "data=file", "centers=1,2,3", "added=1,2,x"])
def test_a_bad_link_is_blamed_and_leaves_a_usable_view(visit, link):
    tab = visit(link, allow=["400"])
    assert tab.page.is_visible("#bad-link") and tab.text("#bad-link").startswith("This link")
    assert tab.page.is_hidden("#problem") and len(tab.centers()) == 3
    assert tab.verdict() == ["separated"]
    tab.click("New starting centers")
    assert tab.page.is_hidden("#bad-link")


def test_space_plays_after_a_click_but_presses_a_button_reached_by_key(visit):
    tab = visit()
    for name in "Two steps", "New starting centers":
        tab.click(name)
        tab.page.keyboard.press("Space")
        assert tab.text("#play") == "Pause"
    tab.page.focus("#reseed")
    tab.page.keyboard.press("Space")
    assert tab.text("#play") == "Play"
    tab.page.wait_for_function("() => location.hash.includes('seed=53')")


def test_the_address_follows_fast_playback(visit):
    tab = visit("method=paper")
    tab.click("Play")
    tab.page.wait_for_function("() => location.hash.includes('step=')")
    assert tab.text("#play") == "Pause"


def test_missed_groups_end_playback_and_go_with_their_data(visit):
    tab = visit("data=stretched&k=6")
    tab.verdict()
    tab.click("Play")
    tab.page.check("[name=shapes]")
    assert (tab.text("#play"), tab.text("#next")) == ("Play", "Converged")
    assert "these 2 groups" in tab.text("#story") and "has 6 clusters" in tab.text("#story")
    tab.page.route("**/api/verdict", lambda route: None)
    tab.set("data", "blobs")
    assert all(map(tab.page.is_hidden, ["#shapes", "#badges", "#findings"]))
    label = "getComputedStyle(document.querySelector('#verdict'), '::after').content"
    assert "Testing" in tab.page.evaluate(label)


def test_few_rows_are_weak_evidence(visit, serve, answers_for):
    tab = visit(at=serve(answers_for(datasets.no_groups()[0][:30])))
    assert tab.verdict() == ["none"] and "30 rows are weak evidence" in tab.text("#findings")


def test_a_small_phone_keeps_what_belongs_together_in_view(visit):
    tab = visit(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    tab.click("Always downhill")
    for part in "#plot", "#next", "#near-cost":
        expect(tab.page.locator(part)).to_be_in_viewport(ratio=0.99, timeout=2000)
    assert tab.text("#near-cost b") == tab.text("#cost")
    tab.click("Race the genetic search")
    tab.page.wait_for_selector(".runner")
    for part in "#race-prompt", "#lanes":
        expect(tab.page.locator(part)).to_be_in_viewport(ratio=0.99, timeout=2000)


def test_steps_do_not_wait_for_the_verdict(visit):
    tab = visit()
    tab.verdict()
    held = []
    tab.page.route("**/api/verdict", lambda route: held.append(route))
    with tab.page.expect_request("**/api/verdict"):
        tab.set("data", "no_groups")
    drag(tab, tab.centers()[0], [0, 0])
    tab.finish()
    expect(tab.page.locator("#verdict")).to_contain_class("stale")
    held[0].continue_()
    assert tab.verdict() == ["none"]


def test_the_page_says_that_the_engine_is_warming_up(visit):
    tab, held = visit(), []
    tab.page.route("**/api/run", lambda route: held.append(route), times=1)
    tab.page.reload()
    while not held:
        tab.page.wait_for_timeout(20)
    expect(tab.page.get_by_text("Warming up the engine")).to_be_visible()
    held[0].continue_()
    expect(tab.page.locator("#waiting")).to_be_hidden()


def test_a_table_with_shapes_blanks_and_markup(visit, serve, answers_for):
    X = datasets.paper(class_size=20)[0][:, :4]
    X[3, 1] = np.nan
    boxes = [shapely.box(at % 10, at // 10, at % 10 + 1, at // 10 + 1) for at in range(100)]
    table = geopandas.GeoDataFrame(X, columns=[MARKUP, "b", "c", "d"], geometry=boxes)
    table.insert(0, "name", [f"{MARKUP} {at}" for at in range(100)])
    tab = visit(at=serve(answers_for(table)))
    assert "100 rows, clustered on 4 columns" in tab.text("#notes")
    assert "blanks (1)" in tab.text("#notes")
    maps = [tab.picture("#map")]
    tab.click("Assign points")
    maps.append(tab.picture("#map"))
    tab.finish()
    assert len({*maps, tab.picture("#map")}) == 3

    cost, components = tab.text("#cost"), tab.picture()
    tab.page.get_by_label("Across").select_option(label=MARKUP)
    tab.wait()
    assert tab.text("#cost") == cost and tab.picture() != components
    box = tab.page.locator("#map").bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2 + 9, box["y"] + box["height"] / 2 - 9)
    assert tab.text("#tip").startswith(f"{MARKUP} 55: cluster ")
    assert tab.page.locator("img[src=x]").count() == 0
    pixel = """() => {
      const canvas = document.querySelector("#map canvas"), { width, height } = canvas;
      return [...canvas.getContext("2d").getImageData(width / 2 + 9, height / 2 - 9, 1, 1).data];
    }"""
    assert f"#{bytes(tab.page.evaluate(pixel)[:3]).hex()}" == color(int(tab.text("#tip")[-1]))
