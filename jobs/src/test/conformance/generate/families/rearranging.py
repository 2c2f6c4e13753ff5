"""Splitting, reordering, repeating, padding, and writing as a new value."""

import numpy as np

from ..builder import Builder
from ..codec import DTYPES
from ..draw import Draw
from . import operands


def parts(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d):
        if shape:
            x, dim = d.awkward(dtype, shape), d.dim(len(shape))
            first = d.integer(0, shape[dim])
            b.exact("unbind", x, dim)
            b.exact("split", x, d.pick([3, [first, 0, shape[dim] - first]]), dim)
            b.exact("chunk", x, d.integer(1, 4), dim)
            if shape[dim]:
                b.exact("select", x, dim, d.integer(-shape[dim], shape[dim] - 1))
    x = d.tensor("float32", (4, 2))
    b.error("shape", "split", x, [1, 2])
    b.error("argument", "chunk", x, 0)
    b.error("index", "select", x, 1, 2)


def reorderings(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d):
        x, rank = d.awkward(dtype, shape), len(shape)
        dims = d.some(range(-rank, 0), d.integer(min(1, rank), rank))
        b.exact("flip", x, dims)
        b.exact("roll", x, [d.integer(-9, 9)])
        b.exact("repeat", x, [d.integer(1, 2) for _ in range(rank + d.integer(0, 1))])
        b.exact("tile", x, [d.integer(0, 2)])
        b.exact("repeat_interleave", x, 2)
        if rank:
            b.exact("roll", x, [d.integer(-9, 9) for _ in dims], dims)
            b.exact("movedim", x, dims, d.some(range(rank), len(dims)))
            b.exact("repeat_interleave", x, d.index(3, (shape[dims[0]],)), dims[0])
            b.exact("diff", d.ties(dtype, shape), d.integer(0, 3), dims[0])
    x = d.tensor("int32", (3, 4))
    b.exact("diff", x, 1, 0, d.tensor("int64", (1, 4)), d.tensor("int32", (2, 4)))
    for indexing in ("ij", "xy"):
        b.exact("meshgrid", [d.tensor("float32", (n,)) for n in (2, 3, 4)], indexing)
    b.error("shape", "repeat", x, [2])
    b.error("argument", "repeat_interleave", x, np.array([1, -1, 1]), 0)
    b.error("argument", "roll", x, [1, 1], [0])
    b.error("dim", "flip", x, [0, 0])


def padding(b: Builder, d: Draw) -> None:
    for dtype in d.some(DTYPES, 4):
        b.exact("pad", d.awkward(dtype, (3, 4)), [d.integer(-1, 3) for _ in range(d.pick([2, 4]))], "constant", 1)
    for mode in ("reflect", "replicate", "circular"):
        b.exact("pad", d.tensor("float32", (2, 4)), [3, 2], mode)
        b.exact("pad", d.tensor("float64", (2, 3, 4)), [0, 1, 2, 1], mode)
    b.error("shape", "pad", d.tensor("float32", (2, 3)), [3, 0], "reflect")
    b.error("shape", "pad", d.tensor("float32", (2, 3)), [1])


def writes(b: Builder, d: Draw) -> None:
    for dtype, shape in operands.typed_shapes(d):
        if shape and 0 not in shape:
            x, dim = d.awkward(dtype, shape), d.dim(len(shape))
            within = tuple(d.integer(1, size) for size in shape)
            b.exact("scatter", x, dim, d.index(shape[dim], within), d.awkward(dtype, shape))
            b.exact("scatter", x, dim, d.index(shape[dim], shape), 1)
            index = d.index(shape[dim], (d.medium(),))
            b.exact("index_copy", x, dim, index, d.awkward(dtype, np.take(x, index, dim).shape))
            indices = [d.index(size, (3,), -size) for size in shape[: d.integer(1, len(shape))]]
            values = d.ties(dtype, shape[len(indices) :])
            b.exact("index_put", d.ties(dtype, shape), indices, values, d.flag())
            mask = d.tensor("bool", shape[:2])
            b.exact("index_put", x, [mask], d.awkward(dtype, x[mask].shape))
    x = d.tensor("float32", (3, 2))
    b.error("index", "scatter", x, 0, np.array([[0, 3]]), 1)
    b.error("index", "index_copy", x, 0, np.array([-1]), x[:1])
    b.error("index", "index_put", x, [np.array([0]), np.array([2])], x[0, :1])
    b.error("shape", "index_put", x, [np.array([0, 1])], x)
    b.error("dtype", "scatter", x, 0, np.array([[0, 1]]), x.astype("float64"))


SECTIONS = [parts, reorderings, padding, writes]
