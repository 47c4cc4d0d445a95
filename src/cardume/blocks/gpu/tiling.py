"""The sizes of each kernel's tiles, by the table's width and the number of centers.

They were fastest on an H100, and need under 100 KB of shared memory, which all since Ampere have.
"""

from typing import Any, NamedTuple

from triton import cdiv, next_power_of_2

from cardume.kernels.gpu.exact import EXACT

FUSED = {"enable_fp_fusion": True}  # Triton warns if a launch leaves this to its default.
MOST_TILE = 128
LINES = 4096  # With fewer clusters, in all copies of the sums, threads would queue to add to them.

# Rows, centers, warps, and stages of loading.
_SCAN = {
    "narrow, few": (64, 16, 1, 1),
    "narrow, many": (64, 128, 4, 2),
    "middle, few": (128, 32, 4, 1),
    "middle, many": (128, 32, 4, 3),
    "broad, many": (128, 64, 8, 3),
    "wide": (64, 128, 4, 4),
}
# Rows, centers, warps, and columns measured at once.
_SETTLE = {
    "narrow, few": (64, 32, 4, 16),
    "narrow, many": (16, 64, 2, 32),
    "middle, few": (32, 32, 4, 32),
    "middle, many": (16, 32, 1, 16),
    "broad, many": (16, 64, 2, 32),
    "wide": (32, 64, 4, 32),
}
# Rows or cells, warps, and waves.
_PICK = (1024, 4, 0)
_JUDGE = (512, 4, 32)
_PEAKS = (512, 4, 16)
_ADD = (256, 2, 32)


class Launch(NamedTuple):
    """A kernel's fixed arguments. One that works through a list has at most `waves` of programs."""

    options: dict[str, Any]
    waves: int = 0

    def grid(self, length: int, processors: int) -> int:
        tiles = cdiv(length, self.options["ROWS"])
        return min(tiles, self.waves * processors) if self.waves else tiles


def tiling(width: int, count: int) -> dict[str, Launch]:
    kind, span = _kind(width, count), min(next_power_of_2(width), 64)
    depth = 64 if kind == "wide" else max(next_power_of_2(width), 16)

    def screening(waves: int, rows: int, tile: int, warps: int, **more: Any) -> Launch:
        tile = min(tile, max(next_power_of_2(count), 16))
        sizes = {"WIDTH": width, "DEPTH": depth, "ROWS": rows, "TILE": tile, "num_warps": warps}
        return Launch(FUSED | sizes | more, waves)

    def by_rows(rows: int, warps: int, waves: int, **more: Any) -> Launch:
        return Launch(FUSED | {"ROWS": rows, "num_warps": warps} | more, waves)

    def by_cells(cells: int, warps: int, waves: int, span: int = span, **more: Any) -> Launch:
        return by_rows(min(cells // span, 256), warps, waves, WIDTH=width, SPAN=span, **more)

    scan, settle = _SCAN[kind], _SETTLE[kind]
    return {
        "pack": by_cells(2048, 4, 0, max(span, 8)),
        "place": by_cells(512, 4, 0, max(span, 8)),
        "pick": by_rows(*_PICK),
        "scan": screening(64, *scan[:3], num_stages=scan[3]),
        "judge": by_rows(*_JUDGE, WIDTH=width),
        "settle": screening(32, *settle[:3], SPAN=min(span, settle[3]), num_stages=2, **EXACT),
        "peaks": by_cells(*_PEAKS),
        "add": by_cells(*_ADD),
        "measure": by_cells(1024, 4, 0, **EXACT),
    }


def _kind(width: int, count: int) -> str:
    if width > 128:
        return "wide"
    if count <= MOST_TILE:
        return "narrow, few" if width <= 32 else "middle, few"
    return "narrow, many" if width <= 32 else "middle, many" if width <= 64 else "broad, many"
