"""How soon the explorer shows a step at 10,000 points, measured inside Chromium."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import geopandas
import numpy as np
import shapely
from playwright.sync_api import sync_playwright
from timing import header, main, row

# From a key press until the browser has rendered the frame with the engine's answer in it.
PRESS = """async ([selector, key]) => {
  const main = document.querySelector("main");
  await new Promise(requestAnimationFrame);
  await new Promise((done) => setTimeout(done, Math.random() * 16));
  const began = performance.now();
  const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true });
  document.querySelector(selector).dispatchEvent(event);
  if (main.ariaBusy === "true") {
    await new Promise((done) => new MutationObserver(done).observe(main, { attributes: true }));
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""

# Ask for verdicts without pause, each on a new table so that none is remembered.
KEEP_BUSY = """async () => {
  const { ask } = await import("./engine.js");
  (async () => {
    for (let points = 9999; ; points--) await ask("verdict", { data: "no_groups", points });
  })().catch(() => {});
}"""


@contextmanager
def explorer(file):
    command = [sys.executable, "-m", "cardume", "explore", file, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                yield page, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def write_areas(path):
    """10,000 cells that tile a square, with three noisy columns."""
    rng = np.random.default_rng(0)
    xy = rng.random((10_000, 2))
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(xy), ordered=True))
    values = np.c_[xy, xy[:, 0] ** 2] + rng.normal(0, 0.1, (len(xy), 3))
    shapes = shapely.clip_by_rect(cells, 0, 0, 1, 1)
    geopandas.GeoDataFrame(values, columns=list("abc"), geometry=shapes, crs=3857).to_file(path)
    return path


def measure(page, name, selector, keys):
    times = []
    for key in keys:
        times.append(page.evaluate(PRESS, [selector, key]))
        page.wait_for_timeout(30)
    row(name, *(f"{each:.0f}" for each in np.percentile(times, [50, 95])))


def steps():
    """Milliseconds, at k = 20 over 40 key presses each."""
    header("Action", "Median", "95th percentile")
    to_and_fro = (["ArrowRight"] * 10 + ["ArrowLeft"] * 10) * 2
    with (
        TemporaryDirectory() as folder,
        explorer(write_areas(f"{folder}/areas.gpkg")) as (page, url),
    ):
        for data, name in ("file", ", with a map of 10,000 areas"), ("no_groups", ""):
            page.goto("about:blank")
            page.goto(f"{url}#data={data}&points=10000&k=20&step=2")
            page.wait_for_selector("#badges b", timeout=120_000)
            measure(page, f"Step{name}", "body", to_and_fro)
            measure(page, f"Move a center{name}", "#handles button", to_and_fro)
        page.evaluate(KEEP_BUSY)
        measure(page, "Move a center during a verdict", "#handles button", to_and_fro)


if __name__ == "__main__":
    main(steps)
