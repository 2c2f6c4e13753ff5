"""Products beyond `matmul`, and the functions of `torch.linalg` that rest on a factorization."""

from math import inf

import numpy as np

from ..builder import Builder
from ..codec import FLOATS
from ..draw import Draw
from ..tolerance import SOLVED, SUMMED

_EQUATIONS = [
    "ij,jk->ik",
    "ij,kj",
    "i,i->",
    "i,j->ji",
    "ij,ij->i",
    "ii->i",
    "ii",
    "ijk->kj",
    "bij,bjk->bki",
    "ij,jk,kl,l->i",
    "bn,anm,bm->ba",
    "ijk,ljk->li",
    "iij,jk->ik",
    "Ab,aB",
    "ab,ab,ab->b",
]


def products(b: Builder, d: Draw) -> None:
    for dtype in (*FLOATS, "int64"):

        def small(*shape: int, dtype: str = dtype) -> np.ndarray:
            return d.tensor(dtype, shape, -2, 2)

        m, k, n = d.short(), d.medium(), d.short()
        b.close(SUMMED, "mm", small(m, k), small(k, n))
        b.close(SUMMED, "mv", small(m, k), small(k))
        b.close(SUMMED, "bmm", small(2, m, k), small(2, k, n))
        b.close(SUMMED, "outer", small(k), small(n))
        b.close(SUMMED, "trace", small(k, m))
        b.close(SUMMED, "cross", small(2, 3, 3), small(1, 3, 3), d.pick([None, -1]))
        b.close(SUMMED, "tensordot", small(m, 2, k), small(2, k, n))
        b.close(SUMMED, "tensordot", small(m), small(2, n), 0)
        b.close(SUMMED, "tensordot", small(k, m, 2), small(2, n, k), [0, -1], [2, 0])
        for equation in d.some(_EQUATIONS, len(_EQUATIONS) if dtype == "float64" else 4):
            sizes = {letter: d.short() for letter in sorted(set(equation))}
            words = equation.partition("->")[0].split(",")
            b.close(SUMMED, "einsum", equation, [small(*(sizes[letter] for letter in word)) for word in words])
        b.close(SUMMED, "einsum", "...ij, ...jk -> ...ik", [small(2, 1, m, k), small(3, k, n)])
        b.close(SUMMED, "einsum", "i...,i", [small(m, 2, 3), small(1)])
        b.close(SUMMED, "einsum", "i...->i", [small(m, 2, 3)])
        b.close(SUMMED, "einsum", "ij,jk", [small(2, 0), small(0, 3)])
    x = d.tensor("float32", (2, 3))
    b.error("shape", "mm", x[0], x.T)
    b.error("shape", "bmm", x[None], np.stack([x.T, x.T]))
    b.error("shape", "cross", x, x, 0)
    b.error("shape", "einsum", "ij,jk", [x, x])
    b.error("shape", "einsum", "ijk", [x])
    b.error("argument", "einsum", "ij->ik", [x])
    b.error("argument", "einsum", "i1", [x])


def matrices(b: Builder, d: Draw) -> None:
    for dtype in FLOATS:
        for batch, n in (((), d.medium()), ((2,), 3)):
            a = d.matrix(dtype, (*batch, n, n), 3)
            b.close(SOLVED, "linalg_solve", a, d.tensor(dtype, (*batch, n)))
            b.close(SOLVED, "linalg_solve", a, d.tensor(dtype, (n, 2)))
            b.close(SOLVED, "linalg_eigvalsh", a, d.pick(["L", "U"]))
            b.close(SOLVED, "det", a)
            for exponent in (0, 1, 5, -2):
                b.close(SOLVED, "matrix_power", a, exponent)
            for order in d.some(["fro", "nuc", 1, -1, 2, -2, inf, -inf], 4):
                b.close(SOLVED, "linalg_cond", a, order)
            b.exact("matrix_rank", a, *d.pick([(None, None), (4.0, None), (None, 0.7)]), d.flag())
        x = d.tensor(dtype, (2, 4, 3))
        for order in ("fro", "nuc", 1, -1, 2, -2, inf, -inf):
            b.close(SOLVED, "linalg_matrix_norm", x, order, d.some([0, 1, -1], 2), d.flag())
        b.close(SOLVED, "linalg_norm", x)
        b.close(SOLVED, "linalg_norm", x[0], 1)
        b.close(SOLVED, "linalg_norm", x, 3, [1], True)
        b.close(SOLVED, "linalg_vector_norm", x, d.pick([0, 1, inf]), [0, 2])
        b.exact("det", np.array([[0, 2], [3, 0]], dtype))
        b.close(SUMMED, "det", np.array([[1, 2], [2, 4]], dtype))
        b.exact("matrix_rank", np.array([[1, 2], [2, 4], [3, 6]], dtype))
        b.close(SOLVED, "linalg_eigh", np.array([[1, 9], [0, 2]], dtype))
    b.exact("matrix_power", np.array([[1, 1], [1, 0]]), 80)
    b.error("singular", "linalg_solve", np.array([[1.0, 2], [2, 4]]), np.ones(2))
    b.error("shape", "det", d.tensor("float64", (2, 3)))
    b.error("argument", "linalg_matrix_norm", d.tensor("float64", (2, 3)), 3)
    b.error("argument", "linalg_eigvalsh", np.eye(2), "X")


SECTIONS = [products, matrices]
