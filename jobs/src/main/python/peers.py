"""Times one workload of `spark-tensor bench` on PyTorch, Dask or a pandas UDF, and prints one JSON object.

Usage: peers.py SYSTEM WORKLOAD ROWS COLUMNS RUNS THREADS DEVICE DTYPE WARM_UP_RUNS WARM_UP_SECONDS

Inputs are in memory beforehand, and every output is computed in full. Errors are those of docs/benchmarks.md.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

SYSTEM, WORKLOAD, DEVICE = sys.argv[1], sys.argv[2], sys.argv[7]
DTYPE: Any = sys.argv[8]
ROWS, COLUMNS, RUNS, THREADS = map(int, sys.argv[3:7])
WARM_UP_RUNS, WARM_UP_SECONDS = map(int, sys.argv[9:11])

# Dask and Spark run a task on each core, and lose time if BLAS starts threads too. BLAS reads this as it loads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = str(THREADS if SYSTEM == "pytorch" else 1)

Work = Callable[[], Any]
Fetch = Callable[[Any], list[Any]]


def make_inputs() -> list[Any]:
    import numpy as np

    random = np.random.default_rng(1)
    shape = (ROWS, COLUMNS)
    if WORKLOAD in ("elementwise", "special", "column"):
        return [random.random(shape, DTYPE).clip(1e-6, 1 - 1e-6) for _ in range(3)]
    if WORKLOAD == "gather":
        return [random.random(shape, DTYPE), random.integers(ROWS, size=ROWS)]
    a = random.standard_normal(shape, DTYPE)
    if WORKLOAD in ("cholesky", "symeig"):
        return [a + a.T + 4 * ROWS**0.5 * np.eye(ROWS, dtype=DTYPE)]
    if WORKLOAD in ("lstsq", "matmul"):
        return [a, random.standard_normal((ROWS, 1 if WORKLOAD == "lstsq" else COLUMNS), DTYPE)]
    return [a]


def error_of(inputs: list[Any], outputs: list[Any]) -> float:
    import numpy as np

    def distance(got: Any, want: Any) -> float:
        return float(np.linalg.norm(got - want) / np.linalg.norm(want))

    def reference(a: Any, b: Any, c: Any) -> float:
        if WORKLOAD != "special":
            return np.where(a > b, a + b * c, c).sum()
        from scipy.special import erfinv, gammaln

        return (gammaln(a) + erfinv(b) * c).sum()

    a, x = inputs[0], np.random.default_rng(2).standard_normal((COLUMNS, 4))
    match WORKLOAD, outputs:
        case "qr-r", [r]:
            return distance(r.T @ (r @ x), a.T @ (a @ x))
        case "qr", [q, r]:
            return distance(q @ (r @ x), a @ x)
        case "svd" | "svd-square", [u, s, vt]:
            return distance(u @ (s[:, None] * (vt @ x)), a @ x)
        case "symeig", [w, v]:
            return distance(v @ (w[:, None] * (v.T @ x)), a @ x)
        case "lstsq", [solution]:
            return distance(a.T @ (a @ solution.astype(np.float64)), a.T @ inputs[1].astype(np.float64))
        case "cholesky", [lower]:
            return distance(lower @ (lower.T @ x), a @ x)
        case "lu", [order, lower, upper]:
            return distance(lower @ (upper @ x), (a @ x)[order])
        case "matmul", [product]:
            return distance(product @ x, a @ (inputs[1] @ x))
        case "gather", [rows]:
            return distance(rows, a[inputs[1]])
    parts = zip(*(np.array_split(tensor, 64) for tensor in inputs), strict=True)
    want = sum(reference(*(values.astype(np.float64) for values in part)) for part in parts)
    return distance(np.float64(outputs[0]), np.float64(want))


def pytorch(inputs: list[Any]) -> tuple[Work, Fetch, str]:
    import torch

    if DEVICE == "cuda" and not torch.cuda.is_available():
        raise ImportError(name="torch with CUDA")
    a, b, c = [torch.from_numpy(array).to(DEVICE) for array in inputs] + [None] * (3 - len(inputs))
    compute = {
        "qr-r": lambda: [torch.linalg.qr(a, mode="r").R],
        "qr": lambda: torch.linalg.qr(a),
        "svd": lambda: torch.linalg.svd(a, full_matrices=False),
        "svd-square": lambda: torch.linalg.svd(a),
        "symeig": lambda: torch.linalg.eigh(a),
        "lstsq": lambda: [torch.linalg.lstsq(a, b, driver="gels").solution],
        "cholesky": lambda: [torch.linalg.cholesky(a)],
        "lu": lambda: torch.linalg.lu_factor(a),
        "matmul": lambda: [a @ b],
        "elementwise": lambda: [torch.where(a > b, torch.addcmul(a, b, c), c).sum()],
        "special": lambda: [a.lgamma().addcmul_(b.erfinv(), c).sum()],
        "gather": lambda: [a.index_select(0, b)],
    }[WORKLOAD]

    def work() -> Any:
        outputs = compute()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        return outputs

    def fetch(outputs: Any) -> list[Any]:
        if WORKLOAD == "lu":
            permutation, lower, upper = torch.lu_unpack(*outputs)
            outputs = permutation.argmax(0), lower, upper
        return [output.cpu().numpy() for output in outputs]

    blas = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
    return work, fetch, f"version {version('torch')}, BLAS {blas[1] if blas else 'unknown'}"


def dask_chunkings() -> list[tuple[int, int]]:
    if WORKLOAD in ("cholesky", "lu", "matmul"):
        return [(ROWS // parts, ROWS // parts) for parts in (2, 4, 8, 16)]
    share = -(-ROWS // THREADS)
    heights = [elements // COLUMNS for elements in (2**18, 2**20, 2**22)] + [-(-share // 4), share]
    if WORKLOAD == "gather":  # Its tasks grow with the square of the number of chunks.
        heights = [-(-share // parts) for parts in (1, 2, 4)]
    return [(height, COLUMNS) for height in sorted({min(ROWS, max(4 * COLUMNS, each)) for each in heights})]


def dask_work(inputs: list[Any], chunks: tuple[int, int]) -> Work:
    import dask
    import dask.array as da
    from scipy.special import erfinv, gammaln

    def chunked(array: Any) -> Any:
        return da.from_array(array, chunks, name=False).map_blocks(lambda block: block.copy()).persist()

    a, b, c = [chunked(array) if array.ndim == 2 else array for array in inputs] + [None] * (3 - len(inputs))
    graph = {
        "qr-r": lambda: [da.linalg.tsqr(a)[1]],
        "qr": lambda: da.linalg.tsqr(a),
        "svd": lambda: da.linalg.svd(a, coerce_signs=False, full_matrices=False),
        "lstsq": lambda: [da.linalg.lstsq(a, b)[0]],
        "cholesky": lambda: [da.linalg.cholesky(a, lower=True)],
        "lu": lambda: da.linalg.lu(a),
        "matmul": lambda: [a @ b],
        "elementwise": lambda: [da.where(a > b, a + b * c, c).sum()],
        "special": lambda: [(a.map_blocks(gammaln) + b.map_blocks(erfinv) * c).sum()],
        "gather": lambda: [a[b]],
    }[WORKLOAD]
    return lambda: dask.persist(*graph())


def dask(inputs: list[Any]) -> tuple[Work, Fetch, str]:
    import dask

    dask.config.set(scheduler="threads", num_workers=THREADS)

    def trial(chunks: tuple[int, int]) -> float:
        work = dask_work(inputs, chunks)
        first = seconds_of(work)[0]
        return first if first > 2 else min(first, seconds_of(work)[0])

    def fetch(outputs: Any) -> list[Any]:
        if WORKLOAD == "lu":
            outputs = outputs[0].argmax(0), *outputs[1:]
        return list(dask.compute(*outputs))

    chunkings = dask_chunkings()
    best = min(chunkings, key=trial)
    note = f"version {version('dask')}, chunks of {best[0]} x {best[1]} (best of {len(chunkings)})"
    return dask_work(inputs, best), fetch, note + ("; pivots within tiles only" if WORKLOAD == "lu" else "")


def pandas_udf(inputs: list[Any]) -> tuple[Work, Fetch, str]:
    import atexit
    import tempfile

    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyspark.sql import SparkSession, functions

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    memory = f"{1024 + 4 * sum(array.nbytes for array in inputs) // 2**20}m"
    settings: dict[str, Any] = {
        "spark.driver.memory": memory,
        "spark.ui.enabled": "false",
        "spark.sql.parquet.columnarReaderBatchSize": "256",
    }
    spark = SparkSession.builder.master(f"local[{THREADS}]").config(map=settings).getOrCreate()
    atexit.register(spark.stop)
    with tempfile.TemporaryDirectory() as folder:
        for index, part in enumerate(zip(*(np.array_split(array, THREADS) for array in inputs), strict=True)):
            columns = [pa.FixedSizeListArray.from_arrays(rows.ravel(), COLUMNS) for rows in part]
            pq.write_table(
                pa.table(columns, list("abc")),
                f"{folder}/{index}.parquet",
                8192,
                use_dictionary=False,
                compression="none",
            )
        table = spark.read.parquet(folder).cache()
        table.count()

    @functions.pandas_udf("double")  # type: ignore[call-overload]
    def row_sums(a: pd.Series, b: pd.Series, c: pd.Series) -> pd.Series:
        x, y, z = (np.concatenate(column.to_numpy()).reshape(len(column), -1) for column in (a, b, c))
        return pd.Series(np.where(x > y, x + y * z, z).sum(axis=1, dtype=np.float64))

    return lambda: table.select(functions.sum(row_sums("a", "b", "c"))).first(), list, f"PySpark {version('pyspark')}"


def seconds_of(work: Work) -> tuple[float, Any]:
    start = time.perf_counter()
    outputs = work()
    return time.perf_counter() - start, outputs


def measure(inputs: list[Any], work: Work, fetch: Fetch, note: str) -> dict[str, Any]:
    warm = time.perf_counter() + WARM_UP_SECONDS
    outputs, runs = work(), []
    for _ in range(WARM_UP_RUNS - 1):
        if time.perf_counter() >= warm:
            break
        del outputs
        outputs = work()
    for _ in range(RUNS):
        del outputs
        seconds, outputs = seconds_of(work)
        runs.append(seconds)
    answer: dict[str, Any] = {"runs": runs, "note": note}
    status = Path("/proc/self/status")
    # Dask's peak would include its trials, and a UDF runs in other processes.
    if SYSTEM == "pytorch" and status.exists():
        answer["peak"] = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    return answer | {"error": error_of(inputs, fetch(outputs))}


def main() -> None:
    prepare, package = {"pytorch": (pytorch, "torch"), "dask": (dask, "dask"), "pandas-udf": (pandas_udf, "pyspark")}[
        SYSTEM
    ]
    try:
        __import__(package)
        inputs = make_inputs()
        print(json.dumps(measure(inputs, *prepare(inputs))))
    except ImportError as missing:
        print(json.dumps({"missing": missing.name or str(missing)}))


if __name__ == "__main__":
    main()
