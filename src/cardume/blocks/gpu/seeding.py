"""The steps of k-means++ on the card, over a pool of rows that stands in for the table."""

import numpy as np
import torch
from triton import cdiv, next_power_of_2

from cardume.blocks.gpu.card import Replay, upload, working_on
from cardume.blocks.gpu.tiling import FUSED
from cardume.blocks.memory import Blocks
from cardume.kernels.gpu.seeding import Pool, choose, try_centers

_MOST_TILES, _FEWEST_ROWS = 1024, 64


class GpuPlusPlus:
    """Call it with the first row, and a line of chances for each center, to get the rows chosen."""

    def __init__(self, pool: Blocks, card: torch.device) -> None:
        self._card = card
        self._rows = max(next_power_of_2(cdiv(pool.length, _MOST_TILES)), _FEWEST_ROWS)
        self._tiles, padding = cdiv(pool.length, self._rows), -pool.length % self._rows
        with working_on(card):
            table = upload(pool.table, card, pool.threads)
            self._columns = torch.nn.functional.pad(table.T, (0, padding)).contiguous()
            self._weights = upload(np.pad(pool.weighted(np.ones(pool.length)), (0, padding)), card)

    def __call__(self, first: int, chances: np.ndarray, unreached: float) -> np.ndarray:
        """`unreached` is the rows' error before there is any center."""
        count, weights, rows = len(chances), self._weights, self._rows
        trials, most_tiles = (
            next_power_of_2(chances.shape[1]),
            max(next_power_of_2(self._tiles), 256),
        )
        # Spare lanes repeat a trial, and a spare line serves the draw that follows the last center.
        chances = np.pad(chances, ((0, 1), (0, trials - chances.shape[1])), "edge")
        with working_on(self._card):
            pool = Pool(
                self._columns,
                weights,
                errors=weights.new_full((2, trials, len(weights)), unreached),
                costs=weights.new_empty((self._tiles, trials)),
                trials=weights.new_full((trials,), first, dtype=torch.int32),
                state=weights.new_zeros(2, dtype=torch.int32),
                chances=weights.new_tensor(chances),
                chosen=weights.new_empty(count, dtype=torch.int32),
            )

            def step() -> None:
                try_centers[self._tiles,](pool, len(pool.columns), trials, rows, **FUSED)
                choose[1,](pool, self._tiles, trials, rows, most_tiles, num_warps=8, **FUSED)

            replay = Replay()
            for _ in range(count):
                replay(step)
            return pool.chosen.cpu().numpy()
