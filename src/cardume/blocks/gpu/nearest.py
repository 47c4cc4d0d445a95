"""Finding each row's nearest center. Fitting and predicting both come through here."""

from typing import Any

import numpy as np
import torch
from triton import cdiv, next_power_of_2

from cardume.blocks.gpu.card import processors
from cardume.blocks.layout import padded
from cardume.kernels.gpu.assign import Lists, Marks, pick, scan, settle
from cardume.kernels.gpu.exact import EXACT
from cardume.kernels.gpu.screen import Screen, advance, place

_OUT_OF_REACH = 1e30
_MOST_TILE = 256
_PICK_ROWS, _PLACE_ROWS = 4096, 16
TUNE: dict[str, dict[str, Any]] = {"scan": {}, "settle": {}, "add": {}}


class Labeller:
    """The kernels' arrays for `count` centers, and for parts of up to `most_rows`."""

    def __init__(self, frame: torch.Tensor, count: int, most_rows: int) -> None:
        width, card = len(frame) - 1, frame.device
        self._count, self._processors, slots = count, processors(card), padded(count, _MOST_TILE)
        self._shape, self._scan, self._settle = _tiling(width, count)
        centers = torch.empty((count, width), dtype=torch.float64, device=card)
        lines = torch.zeros((5, slots), dtype=torch.float32, device=card)
        halves = centers.new_zeros((slots, padded(width, self._shape["DEPTH"])), dtype=torch.half)
        self.screen = Screen(frame, centers, torch.empty_like(centers), halves, *lines)
        self.screen.lengths.fill_(_OUT_OF_REACH)
        rows = centers.new_empty((4, padded(most_rows, 16)), dtype=torch.int32)
        self.lists = Lists(rows.new_empty(3), *rows)

    def send(self, centers: np.ndarray, is_fresh: bool) -> None:
        """Fresh centers have nothing to do with the last, and need fresh marks."""
        self.screen.centers.copy_(torch.from_numpy(np.require(centers, np.float64, "CW")), True)
        if is_fresh:
            self.screen.previous.copy_(self.screen.centers)
            self.screen.allowances.zero_()

    def place(self) -> None:
        """Prepare the centers that were sent."""
        count = self._count
        place[cdiv(count, _PLACE_ROWS),](self.screen, count, ROWS=_PLACE_ROWS, **self._shape)
        advance[1,](self.screen, count)

    def run(self, table: torch.Tensor, marks: Marks, barred: torch.Tensor | None = None) -> None:
        """Update a part's marks, and leave in `lists` the rows that moved."""
        length = len(table)
        self.lists.counts.zero_()
        pick[cdiv(length, _PICK_ROWS),](
            self.screen, marks, self.lists, length, _PICK_ROWS, num_warps=8
        )
        for kernel, options in (scan, self._scan), (settle, self._settle):
            options = dict(options)
            grid = (min(cdiv(length, options["ROWS"]), options.pop("waves") * self._processors),)
            kernel[grid](
                table, self.screen, marks, self.lists, barred, self._count, **self._shape, **options
            )


def fresh_marks(length: int, card: torch.device) -> Marks:
    labels = torch.full((length,), -1, dtype=torch.int32, device=card)
    return Marks(labels, torch.empty(length, dtype=torch.float32, device=card))


def _tiling(width: int, count: int) -> tuple[dict[str, int], dict[str, Any], dict[str, Any]]:
    """Choose the sizes of tiles, for all kernels, for `scan` and for `settle`."""
    depth = max(next_power_of_2(width), 16) if width <= 256 else 64
    tile = min(max(next_power_of_2(count), 16), 64 if width <= 256 else 128)
    scanning = {
        "ROWS": 128,
        "TILE": tile,
        "num_warps": 4 if depth <= 64 and width <= 256 else 8,
        "num_stages": 2,
        "waves": 16,
    }
    settling = {"ROWS": 16, "TILE": tile, "num_warps": 4, "num_stages": 1, "waves": 16}
    return (
        {"WIDTH": width, "DEPTH": depth},
        scanning | TUNE["scan"],
        settling | EXACT | TUNE["settle"],
    )
