"""The sizes of each kernel's tiles, by the table's width and the number of centers.

They were tuned on Hopper cards, and need under 100 KB of shared memory, which all since Ampere have.
"""

from typing import Any, NamedTuple

from triton import cdiv, next_power_of_2

from cardume.kernels.gpu.exact import EXACT

MOST_TILE = 256
TUNE: dict[str, dict[str, Any]] = {}


class Launch(NamedTuple):
    """A kernel's fixed arguments. One that works through a list has at most `waves` of programs."""

    options: dict[str, Any]
    waves: int = 0

    def grid(self, length: int, processors: int) -> int:
        tiles = cdiv(length, self.options["ROWS"])
        return min(tiles, self.waves * processors) if self.waves else tiles


def tiling(width: int, count: int) -> dict[str, Launch]:
    span, is_wide = min(next_power_of_2(width), 64), width > 128
    depth = 64 if is_wide else max(next_power_of_2(width), 16)
    tile = min(max(next_power_of_2(count), 16), 128 if is_wide else 64 if count > 128 else 32)
    rows = min(1024 // span, 256)
    table = {
        "pack": dict(WIDTH=width, DEPTH=max(span, 8), ROWS=2 * rows),
        "place": dict(WIDTH=width, DEPTH=max(span, 8), ROWS=8),
        "pick": dict(ROWS=2048, num_warps=8),
        "scan": dict(
            WIDTH=width,
            DEPTH=depth,
            ROWS=128,
            TILE=tile,
            num_warps=8 if is_wide else 4,
            num_stages=3 if is_wide else 2,
            waves=64,
        ),
        "judge": dict(WIDTH=width, ROWS=1024, num_warps=8, waves=16),
        "settle": dict(
            WIDTH=width,
            DEPTH=depth,
            SPAN=min(span, 32),
            ROWS=32,
            TILE=min(tile, 64),
            num_warps=4,
            num_stages=2,
            waves=16,
            **EXACT,
        ),
        "peaks": dict(WIDTH=width, SPAN=span, ROWS=rows, waves=16),
        "add": dict(WIDTH=width, SPAN=span, ROWS=rows, waves=8),
        "measure": dict(WIDTH=width, SPAN=span, ROWS=rows, **EXACT),
    }
    table = {name: options | TUNE.get(name, {}) for name, options in table.items()}
    return {name: Launch(options, options.pop("waves", 0)) for name, options in table.items()}
