"""How soon the explorer shows a step at 10,000 points, measured inside Chromium."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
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
def explorer():
    command = [sys.executable, "-m", "cardume", "explore", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                yield page, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def measure(page, name, k, selector, keys):
    times = []
    for key in keys:
        times.append(page.evaluate(PRESS, [selector, key]))
        page.wait_for_timeout(30)
    row(name, k, *(f"{each:.0f}" for each in np.percentile(times, [50, 95])))


def steps():
    """Milliseconds, over 40 key presses each."""
    header("Action", "k", "Median", "95th percentile")
    to_and_fro = (["ArrowRight"] * 10 + ["ArrowLeft"] * 10) * 2
    with explorer() as (page, url):
        for k in 5, 20:
            page.goto("about:blank")
            page.goto(f"{url}#data=no_groups&points=10000&k={k}&step=2")
            page.wait_for_selector("#badges b", timeout=120_000)
            measure(page, "Step", k, "body", to_and_fro)
            measure(page, "Move a center", k, "#handles button", to_and_fro)
        page.evaluate(KEEP_BUSY)
        measure(page, "Move a center during a verdict", k, "#handles button", to_and_fro)


if __name__ == "__main__":
    main(steps)
