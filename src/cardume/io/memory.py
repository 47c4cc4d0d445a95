"""How much memory this process may use."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

UNITS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def allowed_memory(stated: str | float | None) -> float:
    """In bytes: as stated, or else the least of the machine's memory and every limit on it."""
    if stated is None:
        return min([math.inf, *_system_limits(), *_group_limits()])
    found = re.fullmatch(r"(?i)\s*(\d+\.?\d*(?:e\+?\d\d?)?)\s*([kmgt]?)(i?)b?\s*", str(stated))
    size = found and float(found[1]) * (1024 if found[3] else 1000) ** UNITS[found[2].lower()]
    if not size or size < 1000:
        raise ValueError(f"--memory is {stated!r}; give an amount such as 500MB or 2GB.")
    return size


def in_words(size: float) -> str:
    power = min(int(math.log10(size)) // 3, 4)
    return f"{float(f'{size / 1000**power:.3g}'):g} {['bytes', 'kB', 'MB', 'GB', 'TB'][power]}"


def _system_limits() -> Iterator[int]:
    if sys.platform != "win32":
        import resource

        yield os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        for kind in resource.RLIMIT_AS, resource.RLIMIT_DATA:
            if (limit := resource.getrlimit(kind)[0]) > 0:
                yield limit


def _group_limits() -> Iterator[int]:
    """Those of a container or a batch job, and of each group above it, in either version."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, name = line.split(":", 2)
        group, file = (
            Path(name.lstrip("/")),
            "memory.limit_in_bytes" if controllers else "memory.max",
        )
        for each in group, *group.parents:
            with suppress(OSError, ValueError):  # No such limit, or "max".
                yield int((GROUPS / controllers / each / file).read_text())
