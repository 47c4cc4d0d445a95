"""The kernels compile for real cards, which the interpreter cannot show."""

import os
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import triton
from triton.backends.compiler import GPUTarget

from cardume.blocks.gpu import card
from cardume.blocks.gpu.parts import GpuParts
from cardume.blocks.gpu.seeding import GpuPlusPlus
from cardume.blocks.memory import Blocks

# Columns and centers, one pair for each tiling.
SHAPES = [(16, 100), (32, 300), (100, 50), (64, 300), (128, 300), (768, 300)]


def most_shared_bytes(generation):
    """Compile each kernel in place of launching it."""
    driver, launch, needs = Mock(), triton.JITFunction.run, []
    driver.get_current_target.return_value = GPUTarget("cuda", generation, 32)
    triton.runtime.driver.set_active(driver)

    def compile_only(*arguments, **options):
        needs.append(launch(*arguments, **options | {"warmup": True}).metadata.shared)

    triton.JITFunction.run, card.IS_INTERPRETED = compile_only, True
    for width, count in SHAPES:
        X = np.random.default_rng(0).random((5000, width), np.float32)
        parts, centers = GpuParts(X, None, 1), X[:count].astype("f8")
        parts.assignment(count).tally(centers)
        next(parts.each()).errors(centers)
    GpuPlusPlus(Blocks(X), parts.card)(0, np.zeros((2, 8)), 1.0)
    return max(needs)


@pytest.mark.parametrize("generation", ["86", "90"], ids=["ampere", "hopper"])
def test_kernels_compile_without_a_warning_and_fit_in_shared_memory(generation):
    command = [sys.executable, "-W", "error::UserWarning", __file__, generation]
    printed = subprocess.check_output(command, env=os.environ | {"TRITON_INTERPRET": "0"})
    assert 0 < int(printed) <= 99 * 1024


if __name__ == "__main__":
    print(most_shared_bytes(int(sys.argv[1])))
