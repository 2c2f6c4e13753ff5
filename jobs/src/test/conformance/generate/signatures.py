"""Argument order, defaults and outputs. `python -m generate.signatures` prints the manual's table."""

import json
from typing import Any

_BINNED = "self, bins, range=null, weight=null, density=false"

# Operators, their parameters (defaults are JSON), their outputs.
TABLE: list[tuple[str, str, str]] = [
    ("eq ne ge gt greater le less_equal lt less", "self, other", "bool tensor"),
    ("logical_and logical_or logical_xor", "self, other", "bool tensor"),
    ("logical_not isnan signbit", "self", "bool tensor"),
    ("where", "condition, self, other", "tensor"),
    ("equal not_equal_any", "self, other", "boolean"),
    ("allclose", "self, other, rtol=1e-05, atol=1e-08, equal_nan=false", "boolean"),
    ("contains", "self, value", "boolean"),
    ("find", "self, value", "boolean, int64 coordinate"),
    ("add sub", "self, other, alpha=1", "tensor"),
    ("mul maximum minimum fmod hypot atan2 arctan2 igamma igammac", "self, other", "tensor"),
    ("div", "self, other, rounding_mode=null", "tensor"),
    ("pow", "self, exponent", "tensor"),
    ("neg abs sign exp log sqrt tanh sigmoid lgamma digamma erfinv i0", "self", "tensor"),
    ("polygamma", "n, self", "tensor"),
    ("clamp", "self, min=null, max=null", "tensor"),
    ("addcmul addcdiv", "self, tensor1, tensor2, value=1", "tensor"),
    ("lerp", "self, end, weight", "tensor"),
    ("to", "self, dtype", "tensor"),
    ("sum mean", "self, dim=null, keepdim=false, dtype=null", "tensor"),
    ("amax amin", "self, dim=[], keepdim=false", "tensor"),
    ("argmax argmin", "self, dim=null, keepdim=false", "int64 tensor"),
    ("var", "self, dim=null, correction=1, keepdim=false", "tensor"),
    ("norm", "self, p=2, dim=null, keepdim=false", "tensor"),
    ("dist", "self, other, p=2", "0-dim tensor"),
    ("cumsum softmax log_softmax", "self, dim, dtype=null", "tensor"),
    ("sort", "self, dim=-1, descending=false, stable=false", "values, int64 indices"),
    ("topk", "self, k, dim=-1, largest=true, sorted=true", "values, int64 indices"),
    ("take", "self, index", "tensor"),
    ("take_along_dim", "self, indices, dim=null", "tensor"),
    ("index_select", "self, dim, index", "tensor"),
    ("index_select_backward", "grad, self_sizes, dim, index", "tensor"),
    ("masked_select", "self, mask", "1-D tensor"),
    ("masked_select_backward", "grad, input, mask", "tensor of the broadcast shape"),
    ("nonzero argwhere", "self", "int64 [count, rank]"),
    ("nonzero_numpy", "self", "list of int64 tensors"),
    ("gather", "self, dim, index, sparse_grad=false", "tensor"),
    ("gather_backward", "grad, self, dim, index, sparse_grad=false", "tensor"),
    ("gather_sparse_backward", "self, dim, index, grad", "int64 indices [rank, nnz], values [nnz]"),
    ("scatter_add", "self, dim, index, src", "tensor"),
    ("index_add", "self, dim, index, source, alpha=1", "tensor"),
    ("reshape", "self, shape", "tensor"),
    ("permute", "self, dims", "tensor"),
    ("expand", "self, size", "tensor"),
    ("swapaxes swapdims", "self, dim0, dim1", "tensor"),
    ("narrow", "self, dim, start, length", "tensor"),
    ("slice", "self, dim=0, start=null, end=null, step=1", "tensor"),
    ("as_strided", "self, size, stride, storage_offset=null", "tensor"),
    ("cat stack", "tensors, dim=0", "tensor"),
    ("tril triu", "self, diagonal=0", "tensor"),
    ("diagonal", "self, offset=0, dim1=0, dim2=1", "tensor"),
    (
        "cross_entropy_loss",
        "self, target, weight=null, reduction=1, ignore_index=-100, label_smoothing=0.0",
        "tensor",
    ),
    ("histc", "self, bins=100, min=0, max=0", "counts"),
    ("histogram", "self, bins=100, range=null, weight=null, density=false", "hist, bin_edges"),
    ("histogramdd", _BINNED, "hist, list of bin_edges"),
    ("histogramdd_bin_edges", _BINNED, "list of bin_edges"),
    ("histogramdd_from_bin_cts", _BINNED, "hist"),
    ("histogramdd_from_bin_tensors", "self, bins, weight=null, density=false", "hist"),
    ("matmul", "self, other", "tensor"),
    ("solve", "B, A", "X, LU"),
    ("triangular_solve", "B, A, upper=true, transpose=false, unitriangular=false", "X, A broadcast"),
    ("linalg_solve_triangular", "A, B, upper, left=true, unitriangular=false", "X"),
    ("cholesky", "A, upper=false", "factor"),
    ("cholesky_solve", "B, factor, upper=false", "X"),
    ("cholesky_inverse", "factor, upper=false", "inverse"),
    ("lu_with_info", "A, pivot=true, check_errors=true", "LU, int32 pivots, int32 info"),
    ("lu_solve", "B, LU, pivots", "X"),
    ("lu_unpack", "LU, pivots, unpack_data=true, unpack_pivots=true", "P, L, U"),
    ("lstsq", "B, A", "X [max(m, n), k], QR [m, n]"),
    ("linalg_lstsq", "A, B, rcond=null, driver=null", "X, residuals, int64 rank, singular_values"),
    ("qr", "A, some=true", "Q, R"),
    ("geqrf", "A", "reflectors, tau"),
    ("orgqr", "reflectors, tau", "Q"),
    ("ormqr", "reflectors, tau, other, left=true, transpose=false", "tensor"),
    ("svd", "A, some=true, compute_uv=true", "U, S, V"),
    ("symeig", "A, eigenvectors=false, upper=true", "eigenvalues, eigenvectors"),
    ("eig", "A, eigenvectors=false", "eigenvalues [n, 2], eigenvectors"),
    ("multinomial", "self, num_samples, replacement=false, seed=null", "int64 tensor"),
    ("shuffle", "self, seed=null", "tensor"),
    ("par_shuffle", "self, other, seed=null", "tensor, tensor"),
    ("expm1 log1p rsqrt reciprocal erf erfc sin cos tan asin acos atan sinh cosh", "self", "tensor"),
    ("floor ceil round trunc relu", "self", "tensor"),
    ("isfinite isinf", "self", "bool tensor"),
    ("remainder dot", "self, other", "tensor"),
    ("any all", "self, dim=null, keepdim=false", "bool tensor"),
    ("prod", "self, dim=null, keepdim=false, dtype=null", "tensor"),
    ("std", "self, dim=null, correction=1, keepdim=false", "tensor"),
    ("squeeze", "self, dim=null", "tensor"),
    ("unsqueeze", "self, dim", "tensor"),
    ("transpose", "self, dim0, dim1", "tensor"),
    ("flatten", "self, start_dim=0, end_dim=-1", "tensor"),
    ("normalize", "self, p=2, dim=1, eps=1e-12", "tensor"),
    ("cosine_similarity", "x1, x2, dim=1, eps=1e-08", "tensor"),
    ("inv svdvals", "A", "tensor"),
    ("pinv", "A, rcond=null", "tensor"),
    ("slogdet", "A", "sign, logabsdet"),
    ("square log2 log10 exp2 asinh acosh atanh bitwise_not trace corrcoef median_of_all unique", "self", "tensor"),
    ("logaddexp copysign nextafter floor_divide outer mm bmm mv", "self, other", "tensor"),
    ("bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift", "self, other", "tensor"),
    ("nan_to_num", "self, nan=0.0, posinf=null, neginf=null", "tensor"),
    ("isclose", "self, other, rtol=1e-05, atol=1e-08, equal_nan=false", "bool tensor"),
    ("clip", "self, min=null, max=null", "tensor"),
    ("masked_fill", "self, mask, value", "tensor"),
    ("zeros_like ones_like", "self, dtype=null", "tensor"),
    ("full_like", "self, fill_value, dtype=null", "tensor"),
    ("gelu", 'self, approximate="none"', "tensor"),
    ("softplus", "self, beta=1, threshold=20", "tensor"),
    ("layer_norm", "self, normalized_shape, weight=null, bias=null, eps=1e-05", "tensor"),
    ("one_hot", "self, num_classes=-1", "int64 tensor"),
    ("max min median", "self, dim, keepdim=false", "values, int64 indices"),
    ("quantile", 'self, q, dim=null, keepdim=false, interpolation="linear"', "tensor"),
    ("logsumexp", "self, dim, keepdim=false", "tensor"),
    ("count_nonzero", "self, dim=null", "int64 tensor"),
    ("nansum nanmean", "self, dim=null, keepdim=false", "tensor"),
    ("cumprod", "self, dim", "tensor"),
    ("cov", "self, correction=1", "tensor"),
    ("argsort", "self, dim=-1, descending=false, stable=true", "int64 tensor"),
    ("searchsorted", "sorted_sequence, values, out_int32=false, right=false", "integer tensor"),
    ("bucketize", "self, boundaries, out_int32=false, right=false", "integer tensor"),
    ("isin", "elements, test_elements, assume_unique=false, invert=false", "bool tensor"),
    ("unique_all", "self", "values, int64 inverse_indices, int64 counts"),
    ("bincount", "self, weights=null, minlength=0", "tensor"),
    ("select", "self, dim, index", "tensor"),
    ("unbind", "self, dim=0", "list of tensors"),
    ("split", "self, split_size_or_sections, dim=0", "list of tensors"),
    ("chunk", "self, chunks, dim=0", "list of tensors"),
    ("flip tile", "self, dims", "tensor"),
    ("roll", "self, shifts, dims=[]", "tensor"),
    ("repeat", "self, repeats", "tensor"),
    ("repeat_interleave", "self, repeats, dim=null", "tensor"),
    ("movedim", "self, source, destination", "tensor"),
    ("pad", 'self, pad, mode="constant", value=null', "tensor"),
    ("diff", "self, n=1, dim=-1, prepend=null, append=null", "tensor"),
    ("meshgrid", 'tensors, indexing="ij"', "list of tensors"),
    ("scatter", "self, dim, index, src", "tensor"),
    ("index_copy", "self, dim, index, source", "tensor"),
    ("index_put", "self, indices, values, accumulate=false", "tensor"),
    ("cross", "self, other, dim=null", "tensor"),
    ("tensordot", "self, other, dims=2, dims_other=null", "tensor"),
    ("einsum", "equation, operands", "tensor"),
    ("linalg_solve", "A, B", "X"),
    ("linalg_eigh", 'A, UPLO="L"', "eigenvalues, eigenvectors"),
    ("linalg_eigvalsh", 'A, UPLO="L"', "eigenvalues"),
    ("det", "A", "tensor"),
    ("matrix_rank", "A, atol=null, rtol=null, hermitian=false", "int64 tensor"),
    ("matrix_power", "A, n", "tensor"),
    ("linalg_vector_norm", "self, ord=2, dim=null, keepdim=false", "tensor"),
    ("linalg_matrix_norm", 'A, ord="fro", dim=[-2,-1], keepdim=false', "tensor"),
    ("linalg_norm", "A, ord=null, dim=null, keepdim=false", "tensor"),
    ("linalg_cond", "A, p=2", "tensor"),
]

PARAMETERS = {op: parameters.split(", ") for ops, parameters, _ in TABLE for op in ops.split()}


def bind(op: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    """Return all positional arguments of a call, defaults filled in."""
    bound, unused = list(args), dict(keywords)
    for parameter in PARAMETERS[op][len(args) :]:
        name, _, default = parameter.partition("=")
        bound.append(unused.pop(name) if name in unused else json.loads(default))
    if unused or len(bound) != len(PARAMETERS[op]):
        raise TypeError(f"{op} takes {PARAMETERS[op]}")
    return bound


def markdown() -> str:
    """Return the operator table of the manual."""
    rows = ["| Operators | Arguments | Outputs |", "|---|---|---|"]
    for ops, parameters, outputs in TABLE:
        names = ", ".join(f"`{op}`" for op in ops.split())
        rows.append(f"| {names} | `{parameters}` | {outputs} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(markdown())
