"""Columns with a tensor's operators and methods."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from pyspark.sql import Column, functions, is_remote

from . import _dispatch, columns, operators
from ._calls import Call
from ._methods import Methods
from .errors import error


def _infix(name: str, reflected: bool = False) -> Callable[..., TensorColumn]:
    """Only the JVM knows whether the operands are tensors, or plain values that keep SQL's meaning."""

    def method(self: TensorColumn, *other: Any) -> TensorColumn:
        operands = [self, *(_dispatch.operand(each) for each in other)][:: -1 if reflected else 1]
        arguments = dict(zip(("self", "other"), map(_argument, operands), strict=False))
        return _made(TensorColumn, Call(f"infix_{name}", arguments, registered=False))

    return method


class _Lazy:
    """Stands before one of PySpark's two classes of column, and builds its expression on demand."""

    _source: Call | Column

    @functools.cached_property
    def _plain(self) -> Any:
        return self._source.column() if isinstance(self._source, Call) else self._source

    @property
    def _jc(self) -> Any:
        return self._plain._jc

    @property
    def _expr(self) -> Any:
        return self._plain._expr

    def over(self, window: Any) -> TensorColumn:
        return _made(type(self).__bases__[0], self._plain.over(window))


class _Outputs(_Lazy):
    """A struct of tensors. It has no operators, which would hide a field such as `sign`."""

    def __getitem__(self, field: Any) -> TensorColumn:
        return _made(TensorColumn, self._plain[field])


# Which of PySpark's classes is the base depends on the session.
if TYPE_CHECKING:
    _Column = Column
else:
    _Column = object


class TensorColumn(_Lazy, Methods, _Column):  # type: ignore[misc]
    """A `pyspark.sql.Column` with PyTorch's operators and methods, which apply to the tensor in each row."""

    __add__, __radd__ = _infix("add"), _infix("add", True)
    __sub__, __rsub__ = _infix("sub"), _infix("sub", True)
    __mul__, __rmul__ = _infix("mul"), _infix("mul", True)
    __truediv__, __rtruediv__ = _infix("div"), _infix("div", True)
    __floordiv__, __rfloordiv__ = _infix("floor_divide"), _infix("floor_divide", True)
    __mod__, __rmod__ = _infix("remainder"), _infix("remainder", True)
    __pow__, __rpow__ = _infix("pow"), _infix("pow", True)
    __matmul__, __rmatmul__ = _infix("matmul"), _infix("matmul", True)
    __and__, __rand__ = _infix("logical_and"), _infix("logical_and", True)
    __or__, __ror__ = _infix("logical_or"), _infix("logical_or", True)
    __xor__ = __rxor__ = _infix("logical_xor")
    __eq__, __ne__ = _infix("eq"), _infix("ne")  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = _infix("lt"), _infix("le"), _infix("gt"), _infix("ge")
    __neg__, __abs__, __invert__ = operators.neg, operators.abs, _infix("logical_not")
    item, to_array, to_bytes, to_vector = columns.item, columns.to_array, columns.to_bytes, columns.to_vector
    shape = property(columns.shape)

    @property
    def T(self) -> TensorColumn:
        """The matrix, transposed."""
        return operators.transpose(cast("Any", self), -2, -1)

    def __getitem__(self, key: Any) -> TensorColumn:
        """Takes integers, slices, lists of indices, None and `...`; a name or a column has Spark's meaning."""
        if isinstance(key, str | Column):
            return _made(TensorColumn, self._plain[key])
        items = list(key) if isinstance(key, tuple) else [key]
        dots = [place for place, item in enumerate(items) if item is Ellipsis]
        if len(dots) > 1 or sum(isinstance(item, list | np.ndarray) for item in items) > 1:
            raise error("index", "an index has at most one ... and one list")
        split = dots[0] if dots else len(items)
        result, dim = self, 0
        for item in items[:split]:
            result = _along(result, dim, item)
            dim += not isinstance(item, int | np.integer)
        dim = -1
        for item in reversed(items[split + 1 :]):
            result = _along(result, dim, item)
            dim -= not isinstance(item, int | np.integer)
        return result


def col(column: str | Column) -> TensorColumn:
    """Returns a column, or the one with a name, with a tensor's operators and methods."""
    if not isinstance(column, str | Column):
        raise error("dtype", f"col: column must be a column or its name, not {type(column).__name__}")
    return _made(TensorColumn, functions.col(column) if isinstance(column, str) else _argument(column))


def result(function: str, arguments: dict[str, Column], returns: str) -> Any:
    """Returns a function's column, by the annotation of its result. Only operators join the calls around them."""
    call = Call(function, {key: _argument(each) for key, each in arguments.items()})
    if returns == "Column":
        return call.column()
    return _made(_Outputs if returns == "Any" else TensorColumn, call if returns == "T" else call.column())


def _along(tensor: Any, dim: int, item: Any) -> TensorColumn:
    if item is None:
        return tensor.unsqueeze(dim)
    if isinstance(item, slice):
        return tensor.slice(dim, item.start, item.stop, 1 if item.step is None else item.step)
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return tensor.narrow(dim, int(item), 1).squeeze(dim)
    if isinstance(item, list | np.ndarray):
        return tensor.index_select(dim, item)
    raise error("index", f"an index is an integer, a slice, None, ... or a list, not {item!r}")


def _argument(column: Any) -> Call | Column:
    return column._source if isinstance(column, _Lazy) else column


def _made(kind: type, source: Call | Column) -> Any:
    made: Any = object.__new__(_class(kind, is_remote()))
    made._source = source
    return made


@functools.cache
def _class(kind: type, remote: bool) -> type:
    if remote:
        from pyspark.sql.connect.column import Column as Base
    else:
        from pyspark.sql.classic.column import Column as Base  # type: ignore[assignment]
    return type(kind.__name__, (kind, Base), {})
