"""A vector type for Numba, with arithmetic and comparisons that work lane by lane.

Numba's own vectorizer will not keep a block of sums in registers, nor vectorize a running minimum
with its index. These vectors are plain LLVM ones, which it fits to the registers of any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model


class Vector(types.Type):
    """The Numba type of `lanes` numbers, or of `lanes` truth values, held in registers."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def shuffle(builder: Any, left: Any, right: Any, lanes: Any) -> Any:
    """Emit a choice of lanes from two vectors, numbered through both."""
    order = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(left, right, order)


def spread(context: Any, builder: Any, value: Any, source: Any, vector: Vector) -> Any:
    """Emit a scalar copied into every lane; a vector passes through."""
    if isinstance(source, Vector):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    lane = context.cast(builder, value, source, vector.dtype)
    first = builder.insert_element(blank, lane, ir.IntType(32)(0))
    return shuffle(builder, first, blank, [0] * vector.lanes)


def compare(builder: Any, dtype: Any, symbol: str, left: Any, right: Any) -> Any:
    """Emit a comparison, which is false wherever either side is NaN."""
    if isinstance(dtype, types.Float):
        return builder.fcmp_ordered(symbol, left, right)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, left, right)


def _define(functions: list[Any], emit: Callable[..., Any], *, is_test: bool = False) -> None:
    """Give operators a meaning between a vector and another vector or a scalar."""

    def generic(self: Any, args: tuple[Any, ...], keywords: Any) -> Any:
        vectors = {arg for arg in args if isinstance(arg, Vector)}
        if len(vectors) != 1:
            return None
        vector = vectors.pop()
        return (Vector(types.boolean, vector.lanes) if is_test else vector)(*args)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = next(arg for arg in signature.args if isinstance(arg, Vector))
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, vector.dtype, *(spread(context, builder, *p, vector) for p in pairs))

    for function in functions:
        infer_global(function)(type("VectorOperator", (AbstractTemplate,), {"generic": generic}))
        for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(function, *operands)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        return getattr(builder, "f" + name if isinstance(dtype, types.Float) else name)(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, dtype, left, right: compare(builder, dtype, symbol, left, right)


_define([operator.add, operator.iadd], _arithmetic("add"))
_define([operator.sub, operator.isub], _arithmetic("sub"))
_define([operator.mul, operator.imul], _arithmetic("mul"))
_define([operator.truediv], _arithmetic("div"))
_define([operator.and_], _arithmetic("and_"))
_define([operator.or_], _arithmetic("or_"))
_define([operator.lt], _comparison("<"), is_test=True)
_define([operator.le], _comparison("<="), is_test=True)
_define([operator.eq], _comparison("=="), is_test=True)
