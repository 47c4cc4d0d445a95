"""Opening the checkpoint of a fit."""

import hashlib
import os
import time
import zlib
from importlib.metadata import version
from numbers import Integral
from typing import Any

import numpy as np

from cardume.blocks.memory import Blocks
from cardume.blocks.parts import Anywhere
from cardume.estimators.validation import check_generator
from cardume.evolution.checkpoint import Checkpoint


def resume(
    estimator: Any, rows: Anywhere, deadline: float, *others: np.ndarray
) -> tuple[Checkpoint, np.random.Generator, float]:
    """Also give the fit's generator and deadline, which a run that goes on takes from the last.

    `others` are whatever else the result depends on, such as a graph.
    """
    rng = check_generator(estimator.random_state)
    if estimator.checkpoint is None:
        return Checkpoint(), rng, deadline
    if not isinstance(estimator.checkpoint, str | os.PathLike):
        raise ValueError(f"checkpoint must be the path of a file, not {estimator.checkpoint!r}.")
    settings = estimator.get_params() | {"checkpoint": None, "n_jobs": None}
    if not isinstance(settings["random_state"], Integral):
        settings["random_state"] = None
    sums = rows.map(_checksum), [zlib.crc32(each.tobytes()) for each in others]
    identity = repr((version("cardume"), type(estimator).__name__, settings, rows.width, sums))
    checkpoint = Checkpoint(estimator.checkpoint, hashlib.sha256(identity.encode()).hexdigest())
    seeds: Any = rng.bit_generator.seed_seq
    entropy = seeds.entropy
    if saved := checkpoint.track("fit", lambda: (entropy, deadline - time.perf_counter())):
        entropy, deadline = saved[0], time.perf_counter() + saved[1]
    return checkpoint, np.random.default_rng(entropy), deadline


def _checksum(part: Blocks) -> int:
    part = part.in_memory()
    return zlib.crc32(part.rows.weights.data, zlib.crc32(part.table.data))
