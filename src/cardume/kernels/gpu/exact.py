"""Distances by direct differences in float64. Launch these with EXACT."""

import triton
import triton.language as tl

EXACT = {"enable_fp_fusion": False}


@triton.jit
def square(rows: tl.tensor, centers: tl.tensor, mask: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    """Take pointers to pairs of points. The order of the sum is the processor's, so ties agree."""
    total = tl.zeros(mask.shape, tl.float64)
    for j in tl.range(WIDTH, loop_unroll_factor=16):
        offset = tl.load(rows + j, mask, 0.0).to(tl.float64) - tl.load(centers + j, mask, 0.0)
        total += offset * offset
    return total


@triton.jit(do_not_specialize=["pairs", "per_row"])
def measure(
    table: tl.tensor,
    centers: tl.tensor,
    labels: tl.tensor,
    out: tl.tensor,
    pairs: int,
    per_row: int,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """Square each row's distance to its center or, with None for labels, to `per_row` centers."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    present = at < pairs
    slots = at % per_row if labels is None else tl.load(labels + at, present, 0)
    squares = square(table + at // per_row * WIDTH, centers + slots * WIDTH, present, WIDTH)
    tl.store(out + at, squares, present)
