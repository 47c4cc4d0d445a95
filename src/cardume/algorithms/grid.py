"""Where a self-organizing map's units lie. Units are numbered row by row."""

import numpy as np

from cardume.blocks.arrays import beside
from cardume.blocks.layout import padded
from cardume.kernels.cpu.online import LANES, Neighborhood, Window


class Grid:
    """Neighbors are one apart. A hexagonal grid shifts its odd rows half a unit to the right.

    Each unit has a row, and a place within it; a hexagonal row has a place at every half unit. A
    Gaussian of the distance is then a product of one factor for rows and one for places.
    """

    def __init__(self, shape: tuple[int, int], is_hexagonal: bool, is_toroidal: bool) -> None:
        self.shape, self.size = shape, shape[0] * shape[1]
        self._is_hexagonal, self._is_toroidal = is_hexagonal, is_toroidal
        self.rows, columns = np.divmod(np.arange(self.size), shape[1])
        self.places = 2 * columns + self.rows % 2 if is_hexagonal else columns
        self._down = self._gaps(shape[0]) * (np.sqrt(0.75) if is_hexagonal else 1)
        self._across = self._gaps(shape[1] * (1 + is_hexagonal)) / (1 + is_hexagonal)

    def neighborhood(self, radius: float) -> Neighborhood:
        """Weigh each pair of units by a Gaussian whose standard deviation is `radius`."""
        down, across = (
            np.exp(-0.5 * (gaps / max(radius, 1e-3)) ** 2) for gaps in (self._down, self._across)
        )
        return Neighborhood(down, across, *self._in_tiles())

    def window(self, steps: int, axes: int) -> Window:
        """Pick out the units within some steps of each, going from neighbor to neighbor."""
        down = self._gaps(self.shape[0])
        leeway = np.where(down <= steps, steps - down / 2 * self._is_hexagonal, -1.0)
        return Window(leeway, self._across, *self._in_tiles(), self.shape[1], axes)

    def smooth(self, values: np.ndarray, radius: float) -> np.ndarray:
        """Sum each unit's neighbors' values, weighed in that way."""
        down, across = self.neighborhood(radius)[:2]
        spread = np.zeros((len(down), len(across), values.shape[1]))
        spread[self.rows, self.places] = values
        spread = (down @ spread.reshape(len(down), -1)).reshape(spread.shape)
        return (across @ spread)[self.rows, self.places]

    def are_adjacent(self, units: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Say which pairs touch: each unit has six neighbors, or eight with the diagonals."""
        rows, places = beside(units, self.rows), beside(units, self.places)
        down = beside(units, self._down)[rows[units], rows[others]]
        across = beside(units, self._across)[places[units], places[others]]
        return (units != others) & (down**2 + across**2 < 2.1)

    def adjacent_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """List each unit with each of its neighbors."""
        height, width = self.shape
        units = np.arange(self.size)[:, None]
        down, across = np.indices((3, 3)).reshape(2, -1) - 1
        around = (units // width + down) % height * width + (units + across) % width
        units, others = np.divmod(np.unique(units * self.size + around), self.size)
        touch = self.are_adjacent(units, others)
        return units[touch], others[touch]

    def _in_tiles(self) -> tuple[np.ndarray, np.ndarray]:
        length = padded(self.size, LANES)
        return np.resize(self.rows, length), np.resize(self.places, length)

    def _gaps(self, count: int) -> np.ndarray:
        gaps = np.abs(np.subtract.outer(np.arange(count), np.arange(count))).astype(np.float64)
        return np.minimum(gaps, count - gaps) if self._is_toroidal else gaps
