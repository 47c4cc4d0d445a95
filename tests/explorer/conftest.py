import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from cardume.explorer.answers import Answers
from cardume.explorer.server import Server
from cardume.io.options import FileOptions
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.prepare.reading import prepare

PATIENCE = 120_000  # Milliseconds. The kernels may have to compile.
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def answers_for():
    def answers_for(source, **columns):
        return Answers(prepare(source, FileOptions(), ColumnOptions(**columns), PlaceOptions(), {}))

    return answers_for


@pytest.fixture(scope="session")
def serve():
    """Start a server of our own on a free port."""
    servers = []

    def serve(answers):
        servers.append(server := Server(answers, 0))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def server(serve):
    return serve(Answers())


class Visit:
    """A tab on the explorer. It reads what the page shows, never what the engine sent."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.wait()

    def set(self, name, value):
        field = self.page.locator(f"[name={name}]")
        field.fill(str(value)) if name in ("k", "side") else field.select_option(str(value))
        self.wait()

    def finish(self):
        """Scrub to the end, which moves further out if the whole run has yet to arrive."""
        self.page.evaluate("""async () => {
          const [scrub, next] = ["#scrub", "#next"].map((id) => document.querySelector(id));
          do {
            scrub.value = scrub.max;
            scrub.dispatchEvent(new Event("input"));
            await new Promise((done) => setTimeout(done, 10));
          } while (next.ariaDisabled !== "true");
        }""")

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def verdict(self):
        self.page.wait_for_selector("#verdict:not(.stale) #badges b")
        return self.page.locator("#badges b").all_text_contents()

    def costs(self, selector):
        found = self.page.locator(selector)
        return np.array(found.evaluate_all("(dots) => dots.map((dot) => +dot.dataset.cost)"))

    def centers(self):
        """Where the handles are, on the plane."""
        script = """async () => {
          const { lens } = await import("./plot.js");
          return [...document.querySelectorAll("#handles button")].map(({ style }) => {
            const [x, y = 0] = style.translate.split(" ").map(parseFloat);
            return [lens.x.invert(x), lens.y.invert(y)];
          });
        }"""
        return np.array(self.page.evaluate(script))

    def on_screen(self, spot):
        script = """async ([x, y]) => {
          const { lens } = await import("./plot.js");
          const { left, top } = document.querySelector("#plot canvas").getBoundingClientRect();
          return [left + lens.x(x), top + lens.y(y)];
        }"""
        return self.page.evaluate(script, list(map(float, spot)))

    def colors(self, spots):
        """The canvas's red, green and blue at some spots of the plane."""
        script = """async (spots) => {
          const { pixel } = await import("./plot.js");
          const canvas = document.querySelector("#plot canvas");
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          return spots.map(pixel).map(([x, y]) => {
            const at = 4 * (Math.floor(y) * canvas.width + Math.floor(x));
            return [...data.slice(at, at + 3)];
          });
        }"""
        return np.array(self.page.evaluate(script, np.asarray(spots).tolist()))

    def picture(self, part="#plot"):
        return self.page.evaluate(f"document.querySelector('{part} canvas').toDataURL()")


@pytest.fixture
def visit(browser, server):
    """Open tabs, and check afterwards that none logged an error or looked elsewhere."""
    contexts, faults = [], []

    def visit(state="", at=server, allow=(), **options):
        usual = {"viewport": {"width": 1366, "height": 900}, "reduced_motion": "reduce"}
        contexts.append(context := browser.new_context(**usual | options))
        page = context.new_page()
        page.set_default_timeout(PATIENCE)

        def on_console(message):
            if message.type == "error" and not any(each in message.text for each in allow):
                faults.append(message.text)

        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: sent.url.startswith(at.url) or faults.append(sent.url))
        page.goto(f"{at.url}#{state}")
        tab = Visit(page)
        tab.wait()
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert not faults
