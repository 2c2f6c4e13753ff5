"""Everyday operators that are short compositions of the others."""

from math import inf, nan

import numpy as np

from ..builder import Builder
from ..codec import DTYPES, FLOATS, NUMBERS
from ..draw import Draw
from ..tolerance import ANY_ZERO, POINTWISE, POSITIVE_SUM, SOLVED, SUMMED, UNIT_SUM
from . import operands

_DOMAINS = {
    "expm1 erf erfc sin cos tan atan sinh cosh reciprocal": (-5, 5),
    "log1p rsqrt": (0, 9),
    "asin acos": (-1, 1),
}


def functions(b: Builder, d: Draw) -> None:
    for ops, (low, high) in _DOMAINS.items():
        for op in ops.split():
            for dtype, shape in operands.typed_shapes(d, (*FLOATS, "int32", "bool")):
                b.close(POINTWISE, op, d.tensor(dtype, shape, low, high))
            for dtype in FLOATS:
                b.close(POINTWISE, op, d.mixed(dtype, [nan, inf, -inf, 0.0, -0.0, 1e-9, -1e-20, -1, -2.5]))


def rounding(b: Builder, d: Draw) -> None:
    for op in ("floor", "ceil", "round", "trunc", "relu", "isfinite", "isinf"):
        for dtype, shape in operands.typed_shapes(d, NUMBERS):
            b.exact(op, d.awkward(dtype, shape))
        for dtype in FLOATS:
            b.exact(op, d.mixed(dtype, [0.5, -0.5, 1.5, 2.5, -2.5, -0.2, 8388607.5, 1e20]))
    for op in ("floor", "relu"):
        b.error("dtype", op, d.tensor("bool", (3,)))
    for source in (operands.broadcast, operands.with_scalar):
        for x, y in source(d, d.nonzero):
            b.close(ANY_ZERO, "remainder", x, y)
    b.error("zero_division", "remainder", d.tensor("int64", (3,)), 0)


def reductions(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d, tuple(dtype for dtype in DTYPES if dtype != "uint8")):
        for op in ("any", "all"):
            b.exact(op, d.ties(dtype, shape))
            b.exact(op, d.ties(dtype, shape), [d.dim(len(shape))], d.flag())
    for dtype, shape in operands.typed_shapes(d):
        b.close(POSITIVE_SUM, "prod", d.tensor(dtype, shape, 0.5, 2))
        b.close(POSITIVE_SUM, "prod", d.tensor(dtype, shape, -3, 3), [d.dim(len(shape))], d.flag())
    for dtype, shape in operands.typed_shapes(d, FLOATS):
        b.close(UNIT_SUM, "std", d.tensor(dtype, shape))
        b.close(UNIT_SUM, "std", d.tensor(dtype, shape), [d.dim(len(shape))], d.integer(0, 1), d.flag())
    for op in ("any", "all", "prod", "std"):
        b.error("dim", op, d.tensor("float32", (2, 3)), [2])
    b.error("dtype", "std", d.tensor("int64", (4,)))


def shapes(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d):
        x, rank = d.awkward(dtype, shape), len(shape)
        b.exact("squeeze", x[None])
        b.exact("squeeze", x[..., None], [d.dim(rank + 1)])
        b.exact("unsqueeze", x, d.dim(rank + 1))
        b.exact("transpose", x, d.dim(rank), d.dim(rank))
        b.exact("flatten", x)
        b.exact("flatten", x, *sorted(d.integer(0, max(rank, 1) - 1) for _ in range(2)))
    x = d.tensor("float32", (2, 3))
    b.error("dim", "squeeze", x, [2])
    b.error("dim", "unsqueeze", x, 3)
    b.error("dim", "flatten", x, 1, 0)


def vectors(b: Builder, d: Draw) -> None:
    for dtype in (*FLOATS, "int32", "int64"):
        for n in (0, d.long()):
            b.close(SUMMED, "dot", d.tensor(dtype, (n,), -3, 3), d.tensor(dtype, (n,), -3, 3))
    for dtype in FLOATS:
        for shape in d.shapes():
            x, dim = d.tensor(dtype, shape), d.dim(len(shape))
            b.close(UNIT_SUM, "normalize", x, d.pick([2, 1, 3, inf]), dim)
            b.close(UNIT_SUM, "cosine_similarity", x, d.tensor(dtype, d.pick([shape, shape[-1:]])), dim)
        rows = d.mixed(dtype, [[0, 0], [3, 4], [nan, 1], [1e-15, 0]])
        b.close(UNIT_SUM, "normalize", rows)
        b.close(UNIT_SUM, "cosine_similarity", rows, d.nonzero(dtype, (2,)))
    b.error("shape", "dot", d.tensor("float64", (2,)), d.tensor("float64", (3,)))
    b.error("dtype", "dot", d.tensor("float64", (2,)), d.tensor("float32", (2,)))
    b.error("shape", "cosine_similarity", *operands.mismatched(d))
    b.error("dtype", "normalize", d.tensor("int64", (2, 2)))


def inverses(b: Builder, d: Draw) -> None:
    for dtype in FLOATS:
        for batch, n in (((), 1), ((), d.medium()), ((2,), d.short()), ((2, 1), 2)):
            b.close(SOLVED, "inv", d.matrix(dtype, (*batch, n, n)))
            b.close(UNIT_SUM, "slogdet", d.matrix(dtype, (*batch, n, n)))
            for rows in (n, n + 2, max(1, n - 1)):
                b.close(SOLVED, "pinv", d.matrix(dtype, (*batch, rows, n)))
                b.close(SOLVED, "svdvals", d.matrix(dtype, (*batch, rows, n)))
        b.close(SOLVED, "pinv", np.array([[1, 1], [2, 2], [3, 3]], dtype))
        b.close(UNIT_SUM, "slogdet", np.array([[1, 2], [2, 4]], dtype))
    b.error("singular", "inv", np.array([[1.0, 2], [2, 4]]))
    for op in ("inv", "slogdet"):
        b.error("shape", op, d.tensor("float64", (2, 3)))
    for op in ("inv", "slogdet", "pinv"):
        b.error("dtype", op, np.eye(2, dtype="int64"))


SECTIONS = [functions, rounding, reductions, shapes, vectors, inverses]
