"""Each guided experiment, in a browser, turns out as its text says."""

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from cardume import datasets
from cardume.charts.palette import COLORS

PALETTE = np.array([list(bytes.fromhex(color[1:])) for color in COLORS])
BLOBS, BLOB_OF = datasets.blobs()
MEANS = np.array([BLOBS[blob == BLOB_OF].mean(axis=0) for blob in range(3)])


def painted(tab, points):
    """The clusters in whose colors points are drawn, or -1 if grey or hidden by a marker."""
    gaps = cdist(tab.colors(points), PALETTE[:7])
    return np.where(gaps.min(axis=1) < 55, gaps.argmin(axis=1), -1)


def centers_by_blob(tab):
    return sorted((cdist(MEANS, tab.centers()) < 1.5).sum(axis=1))


def test_half_steps_walk_the_centers_into_the_blobs(visit):
    tab = visit("data=uneven")
    tab.click("Two steps")
    start = tab.centers()
    assert (tab.text("#count"), tab.text("#cost")) == ("0", "–")  # noqa: RUF001
    assert "Next: each point joins" in tab.text("#story")
    assert (painted(tab, BLOBS) < 0).mean() > 0.8

    tab.click("Assign points")
    nearest = cdist(BLOBS, start).argmin(axis=1)
    assert np.allclose(tab.centers(), start)
    assert (painted(tab, BLOBS) == nearest).mean() > 0.8
    assert "Next: each center moves" in tab.text("#story")

    tab.click("Move centers")
    means = np.array([BLOBS[nearest == each].mean(axis=0) for each in range(3)])
    assert np.allclose(tab.centers(), means, atol=0.01)
    assert tab.text("#count") == "1"
    longest = np.linalg.norm(means - start, axis=1).argmax()
    trail = tab.colors(np.linspace(start[longest], means[longest], 200)).max(axis=1) < 120
    assert np.count_nonzero(np.diff(trail)) > 8  # It is dashed.

    while (action := tab.text("#next")) != "Converged":
        tab.click(action)
    assert f"Converged after {tab.text('#count')} moves" in tab.text("#story")
    assert cdist(MEANS, tab.centers()).min(axis=1).max() < 0.01


def test_inertia_never_rises(visit):
    tab = visit()
    tab.click("Always downhill")
    for _ in range(4):
        tab.finish()
        costs = tab.costs("#costs [data-cost]")
        assert len(costs) == 2 * int(tab.text("#count")) + 1
        assert (np.diff(costs) <= 0).all() and costs[-1] < costs[0]
        assert np.isclose(costs[-1], (cdist(BLOBS, tab.centers()).min(axis=1) ** 2).sum(), 1e-3)
        tab.click("New starting centers")


def test_some_random_starts_leave_two_centers_in_one_blob(visit):
    tab = visit()
    tab.click("An unlucky start")
    stuck = {}
    for init in "random", "plusplus":
        tab.set("init", init)
        stuck[init] = []
        for _ in range(10):
            tab.finish()
            stuck[init].append(centers_by_blob(tab) == [0, 0, 2])
            tab.click("New starting centers")
    assert stuck["random"][0] and 1 < sum(stuck["random"]) < 5
    assert sum(stuck["plusplus"]) < sum(stuck["random"])


def test_there_are_always_k_groups(visit):
    tab = visit()
    tab.click("Too many, too few")
    for k, shared in (4, [1, 1, 2]), (2, [0, 0, 1]):
        tab.set("k", k)
        tab.finish()
        assert centers_by_blob(tab) == shared
        sizes = np.bincount(painted(tab, BLOBS) + 1)[1:]
        assert np.flatnonzero(sizes > 5).tolist() == list(range(k))
    assert tab.verdict() == ["separated"]
    gains = -np.diff(tab.costs("#elbow [data-cost]"))
    assert gains.min() > 0 and gains[1] > 20 * gains[2]
    tab.page.locator("#elbow .target").nth(2).click()
    assert tab.text("#k") == "3"


def test_stripes_are_cut_into_left_and_right(visit):
    tab, (X, stripe) = visit(), datasets.stretched()
    tab.click("Stripes")
    tab.finish()
    labels = painted(tab, X)
    left, right = (np.unique(labels[(labels >= 0) & (side * X[:, 0] > 1)]) for side in (-1, 1))
    assert sorted([*left, *right]) == [0, 1]
    assert tab.verdict() == ["separated", "stretched"]

    tab.page.get_by_label("Show the missed groups").check()
    assert abs(np.corrcoef(painted(tab, X), stripe)[0, 1]) > 0.98
    by_stripe = sum(X[stripe == each].var(axis=0).sum() * 150 for each in (0, 1))
    assert f"{by_stripe:,.0f}" in tab.text("#story")
    assert tab.costs("#costs [data-cost]")[-1] < by_stripe


def test_no_groups_still_gets_k_regions(visit):
    tab = visit()
    tab.click("Nothing to find")
    tab.finish()
    labels = painted(tab, datasets.no_groups()[0])
    assert np.bincount(labels[labels >= 0], minlength=4).min() > 50
    outside = [[-5.3, -4], [-5.3, 4], [5.3, -4], [5.3, 4]]
    assert len(np.unique(tab.colors(outside), axis=0)) == 4
    tab.page.get_by_label("Regions").uncheck()
    assert (tab.colors(outside) == 255).all()
    assert tab.verdict() == ["none"]


def test_the_wide_group_is_carved_and_the_tight_ones_merged(visit):
    tab, (X, truth) = visit(), datasets.uneven()
    tab.click("One wide, two tight")
    tab.finish()
    labels = cdist(X, tab.centers()).argmin(axis=1)
    assert len(set(labels[truth > 0])) == 1
    assert np.sort(np.bincount(labels[truth == 0], minlength=3))[1] > 80
    assert tab.verdict() == ["separated", "uneven"]


def test_the_genetic_search_wins_the_race(visit):
    tab = visit()
    tab.click("Race the genetic search")
    tab.page.wait_for_selector(".runner")
    random, genetic = (tab.costs(f"[data-lane={lane}]") for lane in ("random", "genetic"))
    assert len(set(random)) > 80 and genetic.max() < np.quantile(random, 0.05)
    tab.click("Watch the worst start")
    tab.finish()
    assert tab.costs("#costs [data-cost]")[-1] == random.max()


def test_both_genetic_algorithms_evolve(visit):
    tab = visit()
    tab.click("Breed centers")
    assert "The 12 members range" in tab.text("#story")
    tab.finish()
    costs = tab.costs("#costs [data-cost]")
    assert (np.diff(costs) <= 0).all() and costs[-1] < costs[0]

    tab.click("Breed labels")
    tab.page.locator("#scrub").fill("0")
    assert np.bincount(painted(tab, BLOBS[:100]) + 1)[1:4].min() > 15
    tab.finish()
    assert tab.text("#cost") == f"{np.square(BLOBS - MEANS[BLOB_OF]).sum():.2f}"
    generations = int(tab.text("#count"))
    tab.page.get_by_label("With a k-means step").check()
    tab.wait()
    tab.finish()
    assert int(tab.text("#count")) < generations / 10


def test_the_som_plays_by_itself_and_pauses(visit):
    tab = visit()
    tab.click("Unfold a grid")
    tab.page.wait_for_selector("#costs [data-cost] >> nth=3")
    tab.click("Pause")
    paused = tab.picture()
    tab.page.wait_for_timeout(450)
    assert tab.picture() == paused
    tab.finish()
    expect(tab.page.locator("#story")).to_contain_text("The grid is trained")
