"""Operations on vectors, for use inside kernels. None of them checks an array's bounds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from cardume.kernels.cpu.vector import Vector, compare, shuffle, spread

Lanes = Any  # A vector, in annotations: it exists only in compiled code.

_INT32 = ir.IntType(32)
_CACHE_LINE_BITS = 512


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(prefer_literal=True)(typer)


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    kind = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _suffix(vector: Vector) -> str:
    letter = "f" if isinstance(vector.dtype, types.Float) else "i"
    return f"v{vector.lanes}{letter}{vector.dtype.bitwidth}"


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: int) -> Any:
    """Emit a vector's address, given an array and an index as the first two arguments."""
    array, index = signature.args[:2]
    if isinstance(index, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), signature.args[1], strict=True))
    else:
        parts = [(args[1], index)]
    indices = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    record = context.make_array(array)(context, builder, args[0])
    pointer = cgutils.get_item_pointer(context, builder, array, record, indices)
    return builder.bitcast(pointer, context.get_value_type(Vector(array.dtype, lanes)).as_pointer())


def _line_of(array: Any) -> Vector:
    return Vector(array.dtype, _CACHE_LINE_BITS // array.dtype.bitwidth)


def _emit_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _address(context, builder, signature, args, signature.return_type.lanes)
    return builder.load(address, align=1)


@_operation
def load(typing: Any, array: Any, index: Any) -> Any:
    """Read a cache line's worth from `array[index]` on: 16 lanes of 32 bits, or 8 of 64."""
    return _line_of(array)(array, index), _emit_load


@_operation
def load_lanes(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Read a constant number of lanes."""
    return Vector(array.dtype, lanes.literal_value)(array, index, lanes), _emit_load


@_operation
def load_up_to(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """Read eight lanes, of which those from `count` on are zero and touch no memory."""
    vector = Vector(array.dtype, 8)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, 8)
        zero = ir.Constant(context.get_value_type(vector), None)
        limit = spread(context, builder, args[2], count, Vector(types.int32, 8))
        wanted = builder.icmp_signed("<", ir.Constant(limit.type, list(range(8))), limit)
        name = f"llvm.masked.load.{_suffix(vector)}.p0"
        if "+avx" in context.codegen().magic_tuple()[2]:
            return _call(builder, name, zero.type, address, _INT32(1), wanted, zero)
        # Other processors mask lane by lane, which is too slow for any but a row's last vector.
        result = cgutils.alloca_once(builder, zero.type)
        with builder.if_else(builder.extract_element(wanted, _INT32(7))) as (whole, partial):
            with whole:
                builder.store(builder.load(address, align=1), result)
            with partial:
                lanes = _call(builder, name, zero.type, address, _INT32(1), wanted, zero)
                builder.store(lanes, result)
        return builder.load(result)

    return vector(array, index, count), emit


@_operation
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector.lanes), align=1)

    return (types.none(array, index, vector), emit) if array.dtype == vector.dtype else None


@_operation
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args, 1), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(_INT32, (0, 3, 1)))

    return types.none(array, index), emit


@_operation
def full(typing: Any, array: Any, value: Any) -> Any:
    """Make a vector of the kind that `load` reads from `array`, with `value` in every lane."""
    vector = _line_of(array)
    return vector(array, value), lambda c, b, _, args: spread(c, b, args[1], value, vector)


@_operation
def lookup(typing: Any, table: Any, indices: Any) -> Any:
    """Read `table[indices]`."""
    vector = Vector(table.dtype, indices.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(table)(context, builder, args[0]).data
        result = ir.Constant(context.get_value_type(vector), None)
        for lane in map(_INT32, range(vector.lanes)):
            index = builder.zext(builder.extract_element(args[1], lane), cgutils.intp_t)
            result = builder.insert_element(result, builder.load(builder.gep(data, [index])), lane)
        return result

    return vector(table, indices), emit


@_operation
def cast(typing: Any, vector: Any, dtype: Any) -> Any:
    """Convert between float32 and float64."""
    result = Vector(dtype.dtype, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.fpext if result.dtype == types.float64 else builder.fptrunc
        return convert(args[0], context.get_value_type(result))

    return result(vector, dtype), emit


@_operation
def view(typing: Any, vector: Any, dtype: Any) -> Any:
    """Read the same bits as another type of the same width."""
    result = Vector(dtype.dtype, vector.lanes)
    return result(vector, dtype), lambda c, b, _, args: b.bitcast(args[0], c.get_value_type(result))


@_operation
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """Compute `left * right + addend`, in one instruction where the processor has it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factor = spread(context, builder, args[1], right, left)
        return _call(
            builder, f"llvm.fmuladd.{_suffix(left)}", factor.type, args[0], factor, args[2]
        )

    return left(left, right, addend), emit


@_operation
def product_error(typing: Any, left: Any, right: Any) -> Any:
    """Find exactly what rounding took from the product of two float64 scalars."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(
            builder, "llvm.fma.f64", args[0].type, *args, builder.fneg(builder.fmul(*args))
        )

    return types.float64(types.float64, types.float64), emit


@_operation
def sqrt(typing: Any, vector: Any) -> Any:
    """Take each lane's square root."""
    name = f"llvm.sqrt.{_suffix(vector)}"
    return vector(vector), lambda c, builder, _, args: _call(builder, name, args[0].type, args[0])


@_operation
def where(typing: Any, test: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane; `chosen` may be a scalar."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(
            args[0], spread(context, builder, args[1], chosen, otherwise), args[2]
        )

    return otherwise(test, chosen, otherwise), emit


def _emit_extreme(builder: Any, dtype: Any, symbol: str, left: Any, right: Any) -> Any:
    return builder.select(compare(builder, dtype, symbol, left, right), left, right)


def _extreme(symbol: str) -> Callable[..., Any]:
    def typer(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = spread(context, builder, args[1], right, left)
            return _emit_extreme(builder, left.dtype, symbol, args[0], other)

        return left(left, right), emit

    return _operation(typer)


# Where either side is NaN, both return their second argument.
minimum = _extreme("<")
maximum = _extreme(">")


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def typer(typing: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            rest, half = args[0], vector.lanes // 2
            while half:
                low = shuffle(builder, rest, rest, range(half))
                high = shuffle(builder, rest, rest, range(half, 2 * half))
                rest, half = combine(builder, vector.dtype, low, high), half // 2
            return builder.extract_element(rest, _INT32(0))

        return vector.dtype(vector), emit

    return _operation(typer)


total = _reduction(lambda builder, dtype, low, high: builder.fadd(low, high))
lowest = _reduction(lambda builder, dtype, *halves: _emit_extreme(builder, dtype, "<", *halves))
highest = _reduction(lambda builder, dtype, *halves: _emit_extreme(builder, dtype, ">", *halves))


@_operation
def bits(typing: Any, test: Any) -> Any:
    """Pack a comparison's results into an integer, with lane 0 in the lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(test.lanes)), ir.IntType(64))

    return types.int64(test), emit


@_operation
def count_bits(typing: Any, number: Any) -> Any:
    """Count the bits that are set."""
    return types.int64(types.int64), lambda c, builder, _, args: builder.ctpop(args[0])


@_operation
def first_bit(typing: Any, number: Any) -> Any:
    """Find the lowest bit that is set."""
    return types.int64(types.int64), lambda c, b, _, args: b.cttz(args[0], cgutils.false_bit)


@_operation
def transpose(typing: Any, rows: Any) -> Any:
    """Turn a tuple of eight rows of eight lanes into the tuple of their columns."""
    # Three rounds of pairwise exchanges, each of which is one AVX instruction.
    rounds = (
        (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        (2, [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
        (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    )

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lines = cgutils.unpack_tuple(builder, args[0])
        for step, low, high in rounds:
            for i in (i for i in range(8) if not i & step):
                pair = lines[i], lines[i + step]
                lines[i], lines[i + step] = (shuffle(builder, *pair, h) for h in (low, high))
        return context.make_tuple(builder, rows, [lines[i] for i in (0, 2, 1, 3, 4, 6, 5, 7)])

    return rows(rows), emit


# Row m lists the set bits of m, so that lanes which pass a test can be listed without a branch.
SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.int32)
