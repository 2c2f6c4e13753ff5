"""The functions that exist only for columns: those that build and open tensor values, and the aggregates."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike
from pyspark.sql import Column

from ._dispatch import constant as constant
from ._dispatch import operator
from ._typing import ColumnOperand

if TYPE_CHECKING:
    from .tensor_column import TensorColumn


@operator
def tensor(
    data: ColumnOperand, shape: Sequence[int] | Column | None = None, names: Sequence[str] | None = None
) -> TensorColumn:
    """A tensor struct of row-major data, under its own shape or another in which one size may be -1."""


@operator
def shape(t: ColumnOperand) -> TensorColumn:
    """The sizes of a tensor."""


@operator
def data(t: ColumnOperand) -> TensorColumn:
    """The elements as a flat array, in row-major order."""


@operator
def format(
    t: ColumnOperand,
    precision: int | None = None,
    separator: str | None = None,
    width: int | None = None,
    dtype: DTypeLike | None = None,
) -> Column:
    """A tensor as text."""


@operator
def to_vector(t: ColumnOperand) -> TensorColumn:
    """A tensor of rank 1 as a dense vector of Spark ML."""


@operator
def item(t: ColumnOperand) -> TensorColumn:
    """The number in a tensor of one element."""


@operator
def to_array(t: ColumnOperand, rank: int | None = None) -> TensorColumn:
    """A tensor as nested arrays of depth `rank`: by default its own if analysis can tell that, and else 1."""


@operator
def from_bytes(bytes: ColumnOperand, dtype: DTypeLike, shape: Sequence[int] | Column | None = None) -> TensorColumn:
    """The tensor in little-endian, row-major bytes: a vector, or of a shape in which one size may be -1."""


@operator
def to_bytes(t: ColumnOperand) -> Column:
    """The elements as little-endian, row-major bytes."""


@operator
def load(path: str | os.PathLike, dtype: DTypeLike | None = None) -> TensorColumn:
    """The tensor in a file, as a constant."""


@operator
def sum_agg(t: ColumnOperand) -> TensorColumn:
    """The elementwise sum of the rows' tensors."""


@operator
def mean_agg(t: ColumnOperand, weight: ColumnOperand | None = None) -> TensorColumn:
    """The elementwise mean of the rows' tensors."""


@operator
def var_agg(t: ColumnOperand, correction: float = 1, weight: ColumnOperand | None = None) -> TensorColumn:
    """The elementwise variance, over `count - correction`."""


@operator
def min_agg(t: ColumnOperand) -> TensorColumn:
    """The elementwise minimum, or NaN if there is one."""


@operator
def max_agg(t: ColumnOperand) -> TensorColumn:
    """The elementwise maximum, or NaN if there is one."""


@operator
def gram_agg(t: ColumnOperand) -> TensorColumn:
    """`X'X`, where each vector, or each row of a matrix, is a row of X."""


@operator
def cov_agg(t: ColumnOperand, correction: float = 1, weight: ColumnOperand | None = None) -> TensorColumn:
    """The covariance of the vectors, over `count - correction`."""


@operator
def qr_agg(t: ColumnOperand) -> TensorColumn:
    """The R of the matrix whose rows are the vectors."""


@operator
def lstsq_agg(
    x: ColumnOperand, y: ColumnOperand, weight: ColumnOperand | None = None, ridge: float = 0, intercept: bool = False
) -> TensorColumn:
    """The coefficients that fit y by least squares; an intercept comes first."""


@operator
def regression_agg(
    x: ColumnOperand, y: ColumnOperand, weight: ColumnOperand | None = None, ridge: float = 0, intercept: bool = False
) -> Any:
    """The fit of `lstsq_agg`, as a struct of `solution`, `count`, `rank` and `residual_norm`."""


@operator
def stack_agg(t: ColumnOperand, order: ColumnOperand) -> TensorColumn:
    """The rows' tensors along a new first dimension, sorted."""


@operator
def topk_agg(score: ColumnOperand, id: ColumnOperand, k: int, largest: bool = True) -> Column:
    """The k best rows, as an array of structs of `score` and `id`."""
