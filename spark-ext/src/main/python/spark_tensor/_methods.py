"""The methods that distributed tensors and tensor columns share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

from . import operators
from ._typing import Dim, Operand

Self = TypeVar("Self")


class Methods(operators.Methods):
    """Adds those whose method takes other arguments than the operator."""

    def reshape(self: Self, *shape: int | Sequence[int]) -> Self:
        return operators.reshape(cast("Any", self), flat(shape))

    def expand(self: Self, *size: int | Sequence[int]) -> Self:
        return operators.expand(cast("Any", self), flat(size))

    def permute(self: Self, *dims: Dim | Sequence[Dim]) -> Self:
        return operators.permute(cast("Any", self), flat(dims))

    def where(self: Self, condition: Operand, other: Operand) -> Self:
        """Returns this tensor where the condition holds, and the other elsewhere."""
        return operators.where(cast("Any", condition), cast("Any", self), other)

    def polygamma(self: Self, n: int) -> Self:
        return operators.polygamma(n, cast("Any", self))

    # Without these, `array + tensor` and `series + tensor` would collect the tensor, or loop over the elements.
    __array_ufunc__ = None
    __pandas_priority__ = 5000


def flat(sizes: tuple[Any, ...]) -> list[Any]:
    """Takes `f(2, 3)` as well as `f((2, 3))`."""
    return list(sizes[0] if len(sizes) == 1 and isinstance(sizes[0], list | tuple | range | np.ndarray) else sizes)
