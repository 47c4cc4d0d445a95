"""Time `cardume fit` and `cardume assign` on a file larger than the memory allowed. Linux only.

    python benchmarks/streaming.py parquet --gigabytes 4.3 --memory 1GB
    python benchmarks/streaming.py csv --gigabytes 1.2 --memory 1GB

It needs three times the file's size in TMPDIR. Private memory is RssAnon, read 20 times a second.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from cardume.io.output import write_batches

WIDTH, K, BATCH = 16, 8, 250_000
BYTES_PER_VALUE = {"parquet": 8, "csv": 7.5}


def write(path, rows):
    rng = np.random.default_rng(0)
    centers, names = rng.uniform(20, 80, (K, WIDTH)), [f"x{n}" for n in range(WIDTH)]

    def batch(size):
        values = rng.normal(centers[rng.integers(K, size=size)], 5)
        return pl.DataFrame(values.round(4) if path.suffix == ".csv" else values, names)

    batches = (batch(min(BATCH, rows - start)) for start in range(0, rows, BATCH))
    write_batches(batches, batch(1).schema, names, path)


def measure(*arguments):
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "cardume", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{child.pid}/status").read_text())
        peak = max(peak, int(found[1]) * 1024 if found else 0)
        time.sleep(0.05)
    if ended[1]:
        sys.exit(f"{arguments[0]} failed")
    seconds, busy = time.perf_counter() - began, ended[2].ru_utime + ended[2].ru_stime
    print(f"{arguments[0]}: {seconds:.0f} s, {busy:.0f} s of CPU, {peak / 1e6:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=BYTES_PER_VALUE)
    parser.add_argument("--gigabytes", type=float, default=4)
    parser.add_argument("--memory", default="1GB")
    given = parser.parse_args()
    rows = int(given.gigabytes * 1e9 / WIDTH / BYTES_PER_VALUE[given.kind])
    with tempfile.TemporaryDirectory() as name:
        path, out = Path(name, f"rows.{given.kind}"), Path(name, "out")
        write(path, rows)
        print(f"{rows:,} x {WIDTH} in {path.stat().st_size / 1e9:.2f} GB", flush=True)
        shared = "--memory", given.memory, "--format", given.kind
        measure("fit", path, "-k", K, "-o", out, *shared)
        (out / f"clusters.{given.kind}").unlink()
        measure("assign", out, path, "-o", Path(name, "new"), *shared)


if __name__ == "__main__":
    main()
