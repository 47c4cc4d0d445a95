"""Random numbers from SplitMix64, whose whole state is one word that the caller seeds."""

import numpy as np

from cardume.kernels.cpu.jit import inline


@inline
def random_bits(state: np.ndarray) -> np.uint64:
    state[0] = mixed = state[0] + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


@inline
def uniform(state: np.ndarray) -> float:
    """Draw from [0, 1)."""
    return (random_bits(state) >> np.uint64(11)) * 2.0**-53
