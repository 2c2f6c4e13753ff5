"""Every public test file reads as NumPy, SciPy or pyarrow read it, or is refused for a reason that names its column."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
import spark_tensor as st

DATA = Path(__file__).parents[5] / "shared" / "data"

pytestmark = [pytest.mark.skipif(not DATA.is_dir(), reason="no public data"), pytest.mark.usefixtures("spark")]


def files(*patterns: str) -> pytest.MarkDecorator:
    found = sorted(path for pattern in patterns for path in DATA.glob(pattern))
    return pytest.mark.parametrize("path", found, ids=[path.name for path in found])


def read_table(path: Path) -> pa.Table:
    if path.suffix == ".parquet":
        return pq.read_table(path)
    return (pa.ipc.open_stream if path.suffix == ".stream" else pa.ipc.open_file)(path).read_all()


def as_tensor(column: pa.ChunkedArray) -> np.ndarray | None:
    """Returns None for a column that has a null, ragged rows or anything but numbers."""
    if isinstance(column.type, pa.FixedShapeTensorType):
        return column.combine_chunks().to_numpy_ndarray()
    try:
        values = np.array(column.to_pylist())
    except ValueError:
        return None
    return values if values.dtype.kind in "biuf" else None


@files("*/*.npy")
def test_npy(path: Path) -> None:
    want = np.load(path)
    if want.dtype.kind in "biuf":
        np.testing.assert_array_equal(st.read(path).numpy(), want)
    else:
        with pytest.raises(st.TensorError, match="complex|text|dtype"):
            st.read(path)


@files("*/*.mtx")
def test_matrix_market(path: Path) -> None:
    want = scipy.sparse.coo_array(scipy.io.mmread(path)).toarray()
    np.testing.assert_array_equal(st.read(path).numpy(), want, strict=False)


@files("nist/*.csv")
def test_csv(path: Path) -> None:
    np.testing.assert_array_equal(st.read(path).numpy(), np.loadtxt(path, delimiter=",", skiprows=1))


@files("*/*.parquet", "*/*.arrow", "*/*.arrow_file", "*/*.stream")
def test_each_column(path: Path) -> None:
    table = read_table(path)
    for name in table.column_names:
        want = as_tensor(table[name])
        if want is None:
            with pytest.raises(st.TensorError, match=name):
                st.read(f"{path}#{name}").numpy()
        else:
            np.testing.assert_array_equal(st.read(f"{path}#{name}").numpy(), want, err_msg=name)
