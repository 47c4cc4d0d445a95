"""Every feature through every interface, on small, usual and ten-times-usual inputs. Linux only.

Each cell is one run: its wall time, and its peak memory. For a call from Python that is the memory
beyond the input and the libraries, and imports are not timed. For a command it is the whole.
"""

import json
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

import altair  # noqa: F401 (Cardume imports it late, which would be timed again in every case.)
import awkward
import geopandas
import numpy as np
import pyogrio  # noqa: F401
from apart import Cost, cost_of, forked, python
from awkward import cells, detailed, duplicates, heavy_tails, islands, no_groups, plain, points
from cases import SHARED, gaussians
from timing import header, main, row

import cardume
from cardume import SOM, GeneticClustering, GeneticKMeans, KMeans, Regions

SCRATCH = TemporaryDirectory()
OUT = Path(SCRATCH.name, "out")
SIZES = "Usual rows", "Small", "Usual", "Ten times"
ROWS, AREAS = 20_000, 2_000
TABLES = {
    "16 columns": (plain, ROWS),
    "500 columns": (awkward.wide, 2_000),
    "duplicates": (duplicates, ROWS),
    "heavy tails": (heavy_tails, ROWS),
}
MAPS = {"areas": cells, "detailed areas": detailed, "islands": islands, "points": points}

PEER = """
import sys, pandas
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv(sys.argv[1])
table["cluster"] = KMeans(10, n_init=10).fit_predict(StandardScaler().fit_transform(table))
table.to_csv(sys.argv[2], index=False)
"""


def sizes(usual):
    return 300, usual, 10 * usual


def measure(name, usual, make, *steps):
    """Print a row for each (words, call). The first gets `make(size)`, the rest what it returns."""

    def run(size):
        results, costs = [make(size)], []
        for _, call in steps:
            costs.append(cost_of(lambda: results.append(call(results[:2][-1]))))  # noqa: B023
        return costs

    laps = [forked(partial(run, size)) for size in sizes(usual)]
    for (words, _), costs in zip(steps, zip(*laps, strict=True), strict=True):
        row(words, name, f"{usual:,}", *costs)


def start_table():
    warm_up()
    header("Job", "Input", *SIZES)


@cache
def warm_up():
    """Load the kernels, once for all the children."""
    X, shapes = plain(100), cells(100)
    for model in (
        KMeans(3),
        KMeans(3, algorithm="online"),
        GeneticKMeans(3, effort="fast", min_size=30),
        GeneticClustering(3, generations=5),
        SOM((3, 3), algorithm="online"),
        SOM((3, 3)),
    ):
        model.fit(X).transform(X)
    GeneticKMeans(3).fit(X[:, :1])
    Regions(3, effort="fast").fit(X, graph=shapes)
    _ = cardume.fit, cardume.compare, cardume.load  # Imported, but not run: they use Polars.


def table_file(make, rows, suffix="csv", **how):
    """Write a table, unless that has been done."""
    path = Path(SCRATCH.name, f"{make.__name__}-{rows}{'-local' * bool(how)}.{suffix}")

    def write():
        table = make(rows)
        table = awkward.frame(table) if isinstance(table, np.ndarray) else table
        getattr(table, f"write_{suffix}".replace("xlsx", "excel"))(path, **how)

    if not path.exists():
        forked(write)
    return path


def map_file(make, count, suffix="gpkg"):
    path = Path(SCRATCH.name, f"{make.__name__}-{count}.{suffix}")
    if not path.exists():
        shapes = make(count)
        columns = dict(zip("abcdef", awkward.values_at(shapes).T, strict=True))
        table = geopandas.GeoDataFrame(columns, geometry=shapes, crs=4326)
        (table.to_parquet if suffix == "parquet" else table.to_file)(path)
    return path


def estimators():
    """fit, and predict on the same rows; k = 8 unless stated"""

    def both(words, model, name, make, usual):
        fit = f"`{words}.fit`", lambda X: (model.set_params(random_state=0).fit(X), X)
        predict = "`predict`", lambda fitted: fitted[0].predict(fitted[1])
        measure(name, usual, make, fit, predict)

    start_table()
    for name, (make, usual) in TABLES.items():
        for model in KMeans(8), GeneticKMeans(8), SOM((10, 10)):
            both(type(model).__name__, model, name, make, usual)
    for model, name, usual in (
        (KMeans(200), "k = 200", ROWS // 4),
        (GeneticKMeans(200), "k = 200", ROWS),
        (SOM((40, 40)), "40 x 40 units", ROWS),
        (KMeans(8, algorithm="hartigan"), "Hartigan's moves", ROWS),
        (KMeans(8, algorithm="online"), "online", ROWS),
        (SOM((10, 10), algorithm="online"), "online", ROWS),
        (GeneticKMeans(8, min_size=30), "a least size", ROWS),
        (GeneticClustering(8, generations=15_000), "16 columns", 1_000),
    ):
        both(type(model).__name__, model, name, plain, usual)
    both("GeneticKMeans", GeneticKMeans(8), "1 column", lambda n: heavy_tails(n)[:, :1], ROWS)


def choosing():
    """choose_k, and compare with two seeds"""
    start_table()
    for name, (make, usual) in (TABLES | {"no groups": (no_groups, ROWS)}).items():
        measure(name, usual, make, ("`choose_k`", cardume.choose_k))
    compare = "`compare`", partial(cardume.compare, k=8, seeds=2)
    report = "`report`", lambda comparison: comparison.report()
    measure("16 columns", ROWS, plain, compare, report)


def fitted(words="", k=8, **options):
    """The steps of `cardume fit`, and then of `cardume assign` on the same file."""
    paths = []

    def fit(path):
        paths.append(path)
        return cardume.fit(path, k, **options)

    return (
        (f"`fit`{words}", fit),
        ("`save`", lambda result: result.save(OUT, report=False, force=True)),
        ("`report`", lambda result: result.report()),
        ("`load().assign`", lambda _: cardume.load(OUT).assign(paths[-1]).table),
    )


def tables():
    """cardume.fit on a CSV file, k = 8 unless stated; `save` includes the tests for groups"""
    start_table()
    for name, (make, usual) in TABLES.items():
        measure(name, usual, partial(table_file, make), *fitted())
    file = partial(table_file, plain)
    measure(
        "text and blanks", ROWS, partial(table_file, awkward.survey), *fitted(categories="kind")
    )
    measure("16 columns", ROWS, file, *fitted(", k = 100", 100, effort="fast"))
    measure("16 columns", ROWS, file, *fitted(", tiers 4, 3", None, tiers=(4, 3)))
    measure("16 columns", ROWS, file, *fitted(", 10 x 10 map", method="som", grid="10x10"))
    measure("16 columns", ROWS, file, *fitted(", in passes", memory="16MB"))


def files():
    """each format, read by `assign` and written by `save`; 16 columns with text and blanks"""
    start_table()
    forked(
        lambda: cardume.fit(table_file(plain, 300), 8).model.save(OUT / "model.json", force=True)
    )
    for name, suffix, how in (
        ("CSV", "csv", {}),
        ("CSV with decimal commas", "csv", {"separator": ";", "decimal_comma": True}),
        ("Parquet", "parquet", {}),
        ("workbook", "xlsx", {}),
    ):
        file = partial(table_file, awkward.survey, suffix=suffix, **how)
        read = "`assign`", lambda path: cardume.load(OUT).assign(path)
        target = Path(SCRATCH.name, f"placed.{suffix}")
        write = "`save`", lambda placed: placed.save(target, force=True)  # noqa: B023
        measure(name, ROWS // 2, file, read, write)


def maps():
    """neighbors, 12 regions at the fast effort, and maps; detailed areas have 500 vertices"""
    start_table()
    for name, make in MAPS.items():
        usual = AREAS // 2 if make is detailed else AREAS
        measure(name, usual, make, ("`neighbors`", cardume.neighbors))
        steps = fitted(", regions", 12, method="regions", effort="fast")[:3]
        image = "`save` with a PNG map", lambda r: r.save(OUT, map="png", report=False, force=True)
        measure(name, usual, partial(map_file, make), *steps, *[image] * (make is cells))

    def located(count):
        shapes = cells(count)
        return awkward.values_at(shapes), cardume.neighbors(shapes)

    for words, model in ("k = 12", Regions(12)), ("max-p", Regions(None, min_size=20)):
        model.set_params(effort="fast", random_state=0)
        fit = f"`Regions.fit`, {words}", lambda given: model.fit(given[0], graph=given[1])  # noqa: B023
        measure("a sparse graph", AREAS, located, fit)
    for name, suffix in ("Shapefile", "shp"), ("GeoJSON", "geojson"), ("GeoParquet", "parquet"):
        fit = fitted(", with geography", geography=0.3, effort="fast")[0]
        measure(f"areas, {name}", AREAS, partial(map_file, cells, suffix=suffix), fit)


def explorer():
    """the server's answers on a CSV file of 16 columns, k = 8; memory is the server's gain"""
    questions = [("setup", {}), ("scene", {})]
    questions += [("run", {"method": each}) for each in ("kmeans", "genetic", "som", "paper")]
    questions += [("verdict", {}), ("elbow", {}), ("race", {})]

    def ask(url, question, state):
        body = json.dumps({"data": "file", "k": 8} | state).encode()
        request = Request(f"{url}api/{question}", body, {"Content-Type": "application/json"})
        build_opener(ProxyHandler({})).open(request).read()

    def lap(rows):
        command = "-m", "cardume", "explore", table_file(plain, rows), "--port=0", "--no-browser"
        with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE) as server:
            try:
                url = server.stdout.readline().split()[-1].decode()
                ask(url, "run", {"data": "blobs", "method": "som"})  # It waits for the kernels.
                return [cost_of(partial(ask, url, *each), server.pid) for each in questions]
            finally:
                server.terminate()

    header("Question", *SIZES)
    laps = [lap(rows) for rows in sizes(ROWS)]
    for (question, state), *costs in zip(questions, *laps, strict=True):
        row(", ".join([question, *state.values()]), f"{ROWS:,}", *costs)


def command(*arguments):
    return python("-m", "cardume", *arguments)


def terminal():
    """each command as a whole process, on a CSV file of 16 columns, k = 8"""
    command("demo", "-o", OUT, "--force")  # Whatever is compiled or cached once is not timed.
    header("Command", *SIZES)
    for words in "--help", "demo":
        row(f"`{words}`", "", command(words), "", "")
    placed = Path(SCRATCH.name, "placed")
    for words, arguments in {
        "fit": lambda file: ("fit", file, "-o", OUT),
        "fit -k 8 --charts png": lambda file: ("fit", file, "-k=8", "--charts=png", "-o", OUT),
        "assign": lambda file: ("assign", OUT, file, "-o", placed),
        "compare -k 8 --seeds 1": lambda file: ("compare", file, "-k=8", "--seeds=1", "-o", placed),
    }.items():
        costs = [command(*arguments(table_file(plain, n)), "--force") for n in sizes(ROWS)]
        row(f"`{words}`", f"{ROWS:,}", *costs)
    row("`name`", "", command("name", OUT, "1=First"), "", "")


def commands():
    """the targets for whole commands: medians of three, in turns with pandas and scikit-learn"""

    def million(rows):
        return gaussians(rows, 16, 10, 2, awkward.SEED)

    out, file = Path(SCRATCH.name, "targets"), table_file(million, 10**6)
    towns = SHARED / "portugal" / "municipalities_2009.gpkg"
    given = "--columns=*_pct", "-k=5", "--force", "-o"
    jobs = [
        partial(command, "fit", towns, *given, out / "towns"),
        partial(command, "fit", towns, *given, out / "drawn", "--map=png"),
        partial(command, "fit", file, "-k=10", "-o", out / "million", "--force"),
        partial(python, "-c", PEER, file, out / "peer.csv"),
    ]
    jobs[1]()  # Whatever is compiled or cached once is not timed.
    laps = [[job() for job in jobs] for _ in range(3)]
    portugal, drawn, ours, peer = (
        Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*laps, strict=True)
    )
    header("Job", "Cost", "Target")
    row("Portugal, k = 5, with its GeoPackage and its report, which has the map", portugal, "4 s")
    row("The same with `--map png`", drawn, "4 s")
    row("1,000,000 x 16 CSV, k = 10, with the tests for groups and the report", ours, "15 s")
    row("pandas and scikit-learn: read, scale, ten starts, write", peer, "")
    row("Their time over ours", f"{peer.seconds / ours.seconds:.1f}", "2")


if __name__ == "__main__":
    with SCRATCH:
        main(estimators, choosing, tables, files, maps, explorer, terminal, commands)
