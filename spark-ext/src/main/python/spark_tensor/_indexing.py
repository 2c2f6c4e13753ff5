"""Square brackets, as calls of the operators."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._jvm import Handle
from .errors import error

if TYPE_CHECKING:
    from .distributed import DistributedTensor


def select(tensor: DistributedTensor, key: Any) -> DistributedTensor:
    items = [_item(item) for item in (key if isinstance(key, tuple) else (key,))]
    spans = [_span(item) for item in items]
    if sum(item is Ellipsis for item in items) > 1 or sum(spans) > tensor.ndim:
        raise error("index", f"too many indices for shape {list(tensor.shape)}")
    if sum(isinstance(item, Handle | np.ndarray) for item in items) > 1:
        raise error("unsupported", "only one index may be a list or tensor; use gather or take for more")
    rest = tensor.ndim - sum(spans)
    if all(item is Ellipsis for item in items):
        # A new tensor, so that persisting or freeing it leaves the old one alone.
        return tensor.to(tensor.dtype)
    dim = 0
    for item in items:
        rank = tensor.ndim
        if item is not Ellipsis:
            tensor = _along(tensor, dim, item)
        dim += rest if item is Ellipsis else _span(item) + tensor.ndim - rank
    return tensor


def _item(item: Any) -> Any:
    if isinstance(item, list | range):
        return np.asarray(item, dtype=None if item else np.int64)
    known = item is None or item is Ellipsis or isinstance(item, int | np.integer | slice | np.ndarray | Handle)
    if isinstance(item, bool) or not known:
        raise error("index", f"an index is an integer, a slice, None, ..., a list or a tensor, not {item!r}")
    return item


def _is_mask(item: Any) -> bool:
    return getattr(item, "dtype", None) == np.bool_


def _span(item: Any) -> int:
    """Returns how many dimensions an index applies to."""
    return 0 if item is None or item is Ellipsis else item.ndim if _is_mask(item) else 1


def _along(tensor: DistributedTensor, dim: int, item: Any) -> DistributedTensor:
    shape = tensor.shape
    if item is None:
        return tensor.unsqueeze(dim)
    if isinstance(item, slice):
        return tensor.slice(dim, item.start, item.stop, 1 if item.step is None else item.step)
    if isinstance(item, int | np.integer):
        if not -shape[dim] <= item < shape[dim]:
            raise error("index", f"index {item} is out of range for dim {dim} of size {shape[dim]}")
        return tensor.narrow(dim, int(item), 1).squeeze(dim)
    if _is_mask(item):
        return _masked(tensor, dim, item)
    # NumPy would add uint64 and int64 as floats.
    if isinstance(item, np.ndarray) and item.dtype != np.uint64:
        item = np.where((item < 0) & (item >= -shape[dim]), item + np.int64(shape[dim]), item)
    chosen = tensor.index_select(dim, item.flatten())
    return chosen if item.ndim == 1 else chosen.reshape(shape[:dim] + item.shape + shape[dim + 1 :])


def _masked(tensor: DistributedTensor, dim: int, mask: Any) -> DistributedTensor:
    if mask.ndim == 0 or mask.shape != tensor.shape[dim : dim + mask.ndim]:
        raise error("index", f"a mask of shape {list(mask.shape)} does not fit shape {list(tensor.shape)} at dim {dim}")
    if mask.ndim == tensor.ndim and mask.ndim > 1:
        return tensor.masked_select(mask)
    return tensor.flatten(dim, dim + mask.ndim - 1).compress(dim, mask.flatten())
