"""What the benchmarks share: timing on a set number of threads, and printing tables."""

import sys
import time
import warnings
from statistics import geometric_mean, median

from threadpoolctl import threadpool_limits


def timed(call, threads):
    """Return the seconds that a call takes, and its result."""
    with threadpool_limits(threads):
        if threads > 1:
            time.sleep(0.05)  # The last contestant's threads may still be spinning.
        began = time.perf_counter()
        result = call()
        return time.perf_counter() - began, result


def race(calls, threads, repeats=3):
    """Time each call in turn, several times over. Return the median seconds of each."""
    laps = [[timed(call, threads)[0] for call in calls] for _ in range(repeats)]
    return [median(seconds) for seconds in zip(*laps, strict=True)]


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def summary_rows(ratios, blanks=1):
    """Close a table whose last columns are the columns of `ratios`."""
    for name, combine in ("Geometric mean", geometric_mean), ("Worst", min):
        cells = (f"**{combine(column):.1f}**" for column in zip(*ratios, strict=True))
        row(f"**{name}**", *[""] * blanks, *cells)


def main(*sections):
    """Run the sections named on the command line, or all of them."""
    warnings.simplefilter("ignore")
    by_name = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No section {', '.join(unknown)}; choose from {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        print(f"\n## {name}: {by_name[name].__doc__}")
        by_name[name]()
