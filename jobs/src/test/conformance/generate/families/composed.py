"""Elementwise functions that are composed of others, bits, replacements and layers."""

from math import inf, nan

import numpy as np

from ..builder import Builder
from ..codec import FLOATS, INTEGERS
from ..draw import Draw
from ..tolerance import FUSED, POINTWISE, UNIT_SUM
from . import operands

_DOMAINS = {"square exp2 asinh": (-9, 9), "log2 log10 acosh": (1, 9), "atanh": (-1, 1)}


def functions(b: Builder, d: Draw) -> None:
    for ops, (low, high) in _DOMAINS.items():
        for op in ops.split():
            for dtype in (*FLOATS, "int32", "bool"):
                b.close(POINTWISE, op, d.tensor(dtype, (d.short(), d.medium()), low, high))
            for dtype in FLOATS:
                b.close(POINTWISE, op, d.mixed(dtype, [nan, inf, -inf, 0.0, -0.0, 1e-9, 1, -1, 1.0001, -2.5, 1e18]))
    for dtype in FLOATS:
        b.exact("log2", np.array([2.0**n for n in (-149, -29, 0, 3, 29, 31, 127)], dtype))
        b.exact("log10", np.array([1, 10, 1000, 1e9], dtype))
        for op in ("copysign", "nextafter"):
            b.exact(op, *d.edge_grid(dtype))
        smallest = float(np.finfo(dtype).smallest_normal)
        near = d.mixed(
            dtype, [smallest * factor for factor in (0.5, 1, 2, 3, 4, 2**23, 2**24, 2**52, 2**53)] + [2, 0.3]
        )
        b.exact("nextafter", np.concatenate([near, -near])[:, None], np.array([inf, -inf], dtype))
        b.close(FUSED, "logaddexp", *d.edge_grid(dtype))
        b.close(FUSED, "logaddexp", d.tensor(dtype, (d.long(), 1)), d.tensor(dtype, (d.short(),)))
    for x, y in operands.broadcast(d, d.nonzero):
        b.exact("floor_divide", x, y)


def bits(b: Builder, d: Draw) -> None:
    for dtype in ("bool", *INTEGERS):
        b.exact("bitwise_not", d.edges(dtype))
        for op in ("bitwise_and", "bitwise_or", "bitwise_xor"):
            b.exact(op, *d.edge_grid(dtype))
    for dtype in INTEGERS:
        counts = np.array([0, 1, 6, 7, 8, 31, 62, 63, 64, 100, -1]).astype(dtype)
        for op in ("bitwise_left_shift", "bitwise_right_shift"):
            b.exact(op, d.edges(dtype)[:, None], counts)
    b.exact("bitwise_xor", d.edges("uint8")[:, None], d.edges("int8"))
    b.exact("bitwise_or", d.edges("int16"), 5)
    b.error("dtype", "bitwise_and", d.tensor("float32", (2,)), 1)
    b.error("dtype", "bitwise_not", d.tensor("float64", (2,)))


def replacements(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d):
        x = d.awkward(dtype, shape)
        b.exact("nan_to_num", x)
        b.exact("masked_fill", x, d.tensor("bool", shape[-1:]), 3)
        b.exact(d.pick(["zeros_like", "ones_like"]), x, d.pick([None, "int16"]))
        b.exact("full_like", x, 2.5, d.pick([None, "float64"]))
    for dtype in FLOATS:
        b.exact("nan_to_num", d.edges(dtype), 1.5, 2, -3)
        b.exact("isclose", *np.broadcast_arrays(*d.edge_grid(dtype)), 0.1, 1e-8, d.flag())
        b.exact("clip", d.edges(dtype), -2, 1)
    b.error("argument", "masked_fill", d.tensor("int8", (2,)), d.tensor("bool", (2,)), 300)
    b.error("argument", "full_like", d.tensor("int8", (2,)), 300)
    b.error("shape", "masked_fill", d.tensor("int8", (2,)), d.tensor("bool", (2,)), d.tensor("int8", (2,)))


def layers(b: Builder, d: Draw) -> None:
    for dtype in FLOATS:
        for approximate in ("none", "tanh"):
            b.close(FUSED, "gelu", d.tensor(dtype, (d.long(), 2)), approximate)
        b.close(POINTWISE, "softplus", d.mixed(dtype, [nan, inf, -inf, 0, -30, 19, 21, 900]))
        b.close(POINTWISE, "softplus", d.tensor(dtype, (d.long(),)), 2, 5)
        for shape in d.shapes():
            last = shape[-d.integer(1, len(shape)) :]
            scales = [d.tensor(dtype, last, -1, 1) if d.flag() else None for _ in range(2)]
            b.close(UNIT_SUM, "layer_norm", d.tensor(dtype, shape), list(last), *scales)
    for shape in [*d.shapes(), ()]:
        b.exact("one_hot", d.index(4, shape), d.pick([-1, 5]))
    b.error("index", "one_hot", np.array([0, 3]), 3)
    b.error("index", "one_hot", np.array([2, -1]))
    b.error("shape", "layer_norm", d.tensor("float32", (2, 3)), [2])
    b.error("argument", "gelu", d.tensor("float32", (2,)), "fast")


SECTIONS = [functions, bits, replacements, layers]
