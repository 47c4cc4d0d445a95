"""Use an installed Cardume as a new user would, in an empty folder.

Run this with the Python of an environment that holds Cardume and no extras. `python3 dev.py wheel`
makes one. It needs only the standard library, so that it hides no missing dependency.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import sysconfig
from contextlib import chdir
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

SOURCE = Path(__file__).resolve().parents[1] / "src" / "cardume"
COMMAND = Path(sysconfig.get_path("scripts"), "cardume")


def cardume(line, status=0, **variables):
    """Run a command, and return what it printed."""
    done = subprocess.run(
        [COMMAND, *line.split()], capture_output=True, text=True, env=os.environ | variables
    )
    assert done.returncode == status, f"cardume {line}\n{done.stdout}{done.stderr}"
    assert status or not done.stderr, done.stderr
    return " ".join((done.stdout + done.stderr).split())


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


def every_file_is_installed():
    installed = Path(find_spec("cardume").origin).parent
    assert installed != SOURCE, "This environment uses the checkout."
    assert not (differing := files_in(installed) ^ files_in(SOURCE)), differing


def demo_finds_the_cultivars():
    assert "3 clusters in 178 rows" in cardume("demo")


def a_later_run_compiles_nothing():
    printed = cardume("demo", NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in printed and "data saved" not in printed


def fit_writes_its_report_and_map():
    normal = random.Random(0).gauss
    with Path("shops.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["sales", "staff", "lon", "lat"])
        for kind in (0, 1, 2) * 40:
            table.writerow([normal(50 * kind, 4), normal(kind, 0.1), normal(-8), normal(39)])
    assert "3 clusters in 120 rows" in cardume("fit shops.csv --format xlsx --map png -o out")
    assert Path("out/map.png").read_bytes().startswith(b"\x89PNG")
    assert Path("out/clusters.gpkg").is_file()
    page = Path("out/report.html").read_text("utf-8")
    assert "3 groups" in page and "vegaEmbed" in page and len(page) > 500_000


def assign_gives_the_same_clusters():
    cardume("assign out out/clusters.xlsx -o again.csv")
    rows = list(csv.DictReader(Path("again.csv").read_text("utf-8").splitlines()))
    assert len(rows) == 120 and all(row["cluster"] == row["cluster_2"] for row in rows)


def explore_serves_its_page_and_steps():
    line = [COMMAND, "explore", "--port", "0", "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127.0.0.1:(\d+)", server.stdout.readline())[1])
            connection = HTTPConnection("127.0.0.1", port, timeout=300)
            for path, text in ("/", b"<title>"), ("/main.js", b"import"):
                connection.request("GET", path)
                assert text in connection.getresponse().read()
            connection.request("POST", "/api/run", "{}", {"Content-Type": "application/json"})
            assert json.load(connection.getresponse())["frames"][-1]["settled"]
        finally:
            server.terminate()


def a_missing_extra_names_its_command():
    for option, extra in ("--scheduler tcp://127.0.0.1:0", "dask"), ("--device cuda", "gpu"):
        message = cardume(f"fit shops.csv -k 3 {option} -o refused", status=1)
        assert f'pip install ".[{extra}]"' in message and "Traceback" not in message, message


if __name__ == "__main__":
    assert not any(map(find_spec, ["dask", "torch", "pandas"])), "Use a bare environment."
    with TemporaryDirectory() as scratch, chdir(scratch):
        for check in (
            every_file_is_installed,
            demo_finds_the_cultivars,
            a_later_run_compiles_nothing,
            fit_writes_its_report_and_map,
            assign_gives_the_same_clusters,
            explore_serves_its_page_and_steps,
            a_missing_extra_names_its_command,
        ):
            check()
            print(f"Python {sys.version.split()[0]}:", check.__name__.replace("_", " "), flush=True)
