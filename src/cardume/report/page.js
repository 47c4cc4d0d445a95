// Draws the charts, and highlights a cluster through the data-cluster of marks, cards and rows.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const add = (parent, tag, properties) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const tip = document.getElementById("tip");
  const fading = add(document.head, "style");
  const titles = new Map(all("#chooser button").map((b) => [b.dataset.choose, b.textContent]));
  let chosen = null;

  function choose(cluster) {
    chosen = cluster === chosen ? null : cluster;
    const others = `[data-cluster]:not([data-cluster="${chosen}"])`;
    fading.textContent = chosen ? `${others} { opacity: 0.4 } svg ${others} { opacity: 0.12 }` : "";
    for (const button of all("[data-choose]")) {
      button.setAttribute("aria-pressed", button.dataset.choose === chosen);
    }
  }

  function showTip(_, event, item, fields) {
    tip.hidden = !fields;
    if (!fields) return;
    tip.replaceChildren();
    for (const [term, text] of Object.entries(fields)) {
      add(tip, "span", { textContent: term });
      const cluster = `${text}` === "0" ? "None" : (titles.get(`${text}`) ?? text);
      add(tip, "b", { textContent: term === "Cluster" ? cluster : text });
    }
    const beside = (at, size, room) => Math.max(4, at + size + 18 > room ? at - size - 12 : at + 12);
    tip.style.left = tip.style.top = 0;
    const { width, height } = tip.getBoundingClientRect();
    tip.style.left = `${beside(event.clientX, width, innerWidth)}px`;
    tip.style.top = `${beside(event.clientY, height, innerHeight)}px`;
  }

  // The bar at the top of the page is the legend of clusters.
  function withoutClusterLegend(spec) {
    return { ...spec, legends: spec.legends?.filter((each) => each.title !== "Cluster") };
  }

  // A row of charts is taken apart, so that it can flow to fit the screen.
  function panelsOf(chart) {
    const { concat, columns, spacing, resolve, ...shared } = JSON.parse(
      chart.nextElementSibling.textContent,
    );
    if (!concat) return [{ chart, element: add(chart, "div"), spec: shared }];
    const { title, ...rest } = shared;
    const width = Math.max(...concat.map((each) => each.width));
    chart.classList.add("several");
    const shrinks = width < 200 || !concat[0].description; // Maps, and small grids
    chart.style.setProperty("--panel", `${shrinks ? Math.max(150, 0.8 * width - 10) : width}px`);
    const panels = concat.map((each) => {
      return { chart, element: add(chart, "div"), spec: { ...rest, ...each } };
    });
    if (title) add(chart, "p", { textContent: `${title.text.join(". ")}.` });
    return panels;
  }

  async function draw(panel) {
    const { element, spec } = panel;
    const least = /^stretch (\d+)/.exec(spec.description ?? "")?.[1];
    element.className = least ? "panel" : "panel scaled";
    const room = element.clientWidth || document.querySelector("section").clientWidth;
    const width = Math.max(Math.min(room, 1.25 * spec.width + 150), least);
    element.classList.toggle("wide", width > room);
    if (panel.view && (!least || width === panel.width)) return;
    panel.view?.finalize();
    const fitted = least ? { width, autosize: { type: "fit-x", contains: "padding" } } : {};
    const { view } = await vegaEmbed(element, { ...spec, ...fitted }, {
      actions: false,
      defaultStyle: false,
      hover: false,
      patch: withoutClusterLegend,
      renderer: "svg",
      tooltip: showTip,
    });
    Object.assign(panel, { view, width });
    for (const mark of all(".role-mark > *", element)) {
      const cluster = mark.__data__?.datum?.cluster;
      if (cluster != null) mark.dataset.cluster = cluster;
    }
  }

  // One at a time from the top, so that the page can be read meanwhile.
  const panels = all(".chart").flatMap(panelsOf);
  const isFolded = (panel) => Boolean(panel.chart.closest("details"));
  panels.sort((one, other) => isFolded(one) - isFolded(other));
  let drawing = new Promise((start) => addEventListener("load", start));
  function drawAll() {
    drawing = drawing.then(async () => {
      for (const panel of panels) {
        await new Promise((resume) => setTimeout(resume));
        await draw(panel).catch((error) => {
          panel.element.textContent = "This chart could not be drawn.";
          console.error(error);
        });
      }
      document.body.dataset.drawn = "";
    });
  }
  drawAll();

  let timer;
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(drawAll, 200);
  });
  addEventListener("scroll", () => (tip.hidden = true));
  addEventListener("beforeprint", () => all("details").forEach((each) => (each.open = true)));
  addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
  addEventListener("click", ({ target }) => {
    const { choose: button, cluster } = target.closest("[data-choose], [data-cluster]")?.dataset ?? {};
    if (titles.has(button ?? cluster) && (button || getSelection().isCollapsed)) {
      choose(button ?? cluster);
    }
  });
})();
