"""Round trips with NumPy and pyarrow, bit for bit."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_tensor as st
from pyspark.sql import SparkSession

pytestmark = pytest.mark.usefixtures("spark")
ARRAYS = [
    np.array([np.nan, -0.0, np.inf, 5e-324, 0.1, 1.7e308]).reshape(3, 1, 2),
    np.array([[-(2**63), 2**63 - 1], [2**53 + 1, 0]]),
    np.arange(250, 256, dtype=np.uint8).reshape(3, 2),
]


def bits(array: np.ndarray) -> tuple:
    return array.dtype, array.shape, array.tobytes()


def write_arrow(table: pa.Table, path: Path, compression: str | None = None) -> None:
    new = pa.ipc.new_stream if path.suffix == ".arrows" else pa.ipc.new_file
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=2)


@pytest.mark.parametrize("array", ARRAYS)
def test_others_read_what_we_write(array: np.ndarray, tmp_path: Path) -> None:
    tensor = st.from_numpy(array, block=2)
    st.write_all({"a": tensor}, tmp_path)
    assert bits(np.load(tmp_path / "a.npy")) == bits(array)
    for name, read in ("a.parquet", pq.read_table), ("a.arrow", lambda path: pa.ipc.open_file(path).read_all()):
        tensor.write(tmp_path / name)
        assert bits(read(tmp_path / name)["tensor"].combine_chunks().to_numpy_ndarray()) == bits(array)


@pytest.mark.parametrize("array", ARRAYS)
def test_we_read_what_others_write(array: np.ndarray, tmp_path: Path) -> None:
    table = pa.table({"t": pa.FixedShapeTensorArray.from_numpy_ndarray(array)})
    np.save(tmp_path / "a.npy", np.asfortranarray(array.astype(array.dtype.newbyteorder(">"))))
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    write_arrow(table, tmp_path / "a.arrow", "lz4")
    write_arrow(table, tmp_path / "a.arrows", "zstd")
    together = st.stack([st.read(path) for path in tmp_path.iterdir()])
    assert bits(together.numpy()) == bits(np.stack([array] * 4))


def test_a_permuted_and_sliced_column(tmp_path: Path) -> None:
    kind = pa.fixed_shape_tensor(pa.int32(), [2, 3, 4], permutation=[2, 0, 1])
    storage = pa.FixedSizeListArray.from_arrays(pa.array(np.arange(-24, 24, dtype=np.int32)), 24)
    table = pa.table({"t": pa.ExtensionArray.from_storage(kind, storage)}).slice(1)
    write_arrow(table, tmp_path / "a.arrow")
    pq.write_table(table, tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        row = st.read(path).numpy()[0]
        assert (row.shape, row[1, 0, 2]) == ((4, 2, 3), 9)


def test_variable_shapes_and_nulls_reach_sql(spark: SparkSession, tmp_path: Path) -> None:
    storage = pa.struct([("data", pa.list_(pa.float32())), ("shape", pa.list_(pa.int32(), 2))])
    extension = {"ARROW:extension:name": "arrow.variable_shape_tensor", "ARROW:extension:metadata": "{}"}
    rows = [{"data": [1, 2], "shape": [2, 1]}, None, {"data": [], "shape": [0, 3]}]
    write_arrow(
        pa.table([pa.array(rows, storage)], pa.schema([pa.field("t", storage, metadata=extension)])),
        tmp_path / "a.arrow",
    )
    read = spark.read.format("tensor").load(str(tmp_path / "a.arrow")).collect()
    assert [row.asDict(True)["tensor"] for row in read] == rows


def test_a_path_object_and_a_single_column_number(spark: SparkSession, tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.array([[1, 2]]))
    assert spark.range(1).select(st.load(tmp_path / "a.npy")).first()[0] == [[1, 2]]
    assert st.read(tmp_path / "a.npy", columns=1).numpy().tolist() == [[2]]


def test_options_and_notes(tmp_path: Path) -> None:
    (tmp_path / "a.txt").write_text("id;x;y\nb;1,5;2\nc;NA;0\na;3,5;4\n")
    with pytest.warns(UserWarning, match="dropped 1 of 3 rows"):
        tensor = st.read(
            tmp_path / "a.txt", columns=["y", 1], key="id", dtype=np.float32, delimiter=";", drop_missing=True
        )
    tensor.write(tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").to_pydict() == {"id": ["b", "a"], "tensor": [[2, 1.5], [4, 3.5]]}


def test_embeddings_as_pandas_saves_them_in_csv(spark: SparkSession, tmp_path: Path) -> None:
    vectors = np.random.default_rng(0).integers(-999, 999, (3, 40)) / 8
    for cells in [list(vectors), vectors.tolist()]:
        pd.DataFrame({"id": ["a", "#b", "c d"], "v": cells}).to_csv(tmp_path / "e.csv", index=False)
        np.testing.assert_array_equal(st.read(tmp_path / "e.csv", key="id").numpy(), vectors)
    pd.DataFrame({"id": ["a"], "v": [np.arange(2000.0)]}).to_csv(tmp_path / "e.csv", index=False)
    with pytest.raises(st.TensorError, match="line 2, column 'v': the list was shortened"):
        st.read(tmp_path / "e.csv", key="id")
