"""The types that the declarations use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union

import numpy as np
from pyspark.sql import Column

if TYPE_CHECKING:
    from .distributed import DistributedTensor

Number: TypeAlias = bool | int | float
Dim: TypeAlias = int | str
#: A column or its name, an array or nested lists, or a number.
ColumnOperand: TypeAlias = Column | str | np.ndarray | Sequence[Any] | Number
Operand: TypeAlias = Union["DistributedTensor", ColumnOperand]
#: What an operator gives: a distributed tensor if it gets one, and else a column.
T = TypeVar("T", "DistributedTensor", Column)
