"""The way to the driver's JVM. Py4J is imported late, because a Spark Connect client does not have it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.typing as npt
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession, is_remote

from .errors import NotConvergedError, error

NOT_SET_UP = (
    "this session lacks spark-tensor's jar or extension; in a new process, start it with st.session() or "
    "st.configure(builder), or set spark.jars and spark.sql.extensions"
)


class Handle:
    """An object that lives in the JVM."""

    def __init__(self, java: Any) -> None:
        self._java = java


class TensorHandle(Handle):
    """A distributed tensor, as the modules below its own know it."""


def session(spark: SparkSession | None = None) -> Any:
    """Returns the JVM's side of a session, by default the active one."""
    gateway()
    java = (spark or SparkSession.active())._jsparkSession
    java_class("spark.Tensors").quickStart(java.sparkContext().conf())
    return java


def java_class(name: str) -> Any:
    """Returns a class by its name below `io.sparktensor`."""
    found = getattr(gateway().jvm, f"io.sparktensor.{name}")
    if type(found).__name__ != "JavaClass":
        raise error("unsupported", NOT_SET_UP)
    return found


def invoke(method: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a Java method, and raises a user's mistake without Java's stack trace."""
    from py4j.protocol import Py4JJavaError

    try:
        return method(*map(to_java, arguments))
    except (Py4JJavaError, PySparkException) as failure:
        thrown = getattr(failure, "java_exception", None) or getattr(failure, "_origin", None)
        if thrown is None or not (found := java_class("core.TensorException").within(thrown)).isPresent():
            raise
    if found.get().getClass().getSimpleName() == "NotConvergedException":
        raise NotConvergedError(found.get().getMessage(), found.get().residual(), found.get().partial())
    raise error(found.get().kind().toString(), found.get().getMessage())


def to_java(value: Any) -> Any:
    if isinstance(value, Handle):
        return value._java
    if isinstance(value, np.ndarray):
        with _scratch_file() as path:
            np.save(path, numbers_only(value))
            return invoke(java_class("spark.io.LocalNpy").read, path)
    if isinstance(value, np.generic):
        return to_java(value.item())
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise error("dtype", f"the integer {value} does not fit int64, the widest integer dtype")
    if isinstance(value, list | tuple):
        return [to_java(element) for element in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def numbers_only(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biuf":
        raise error("dtype", f"a tensor holds real numbers or bools, not {array.dtype}")
    if np.ma.is_masked(array):
        raise error("argument", "a tensor has no mask; fill the masked values first")
    return np.asarray(array)


def to_numpy(tensor: Any) -> np.ndarray:
    """Returns a local tensor of the JVM."""
    with _scratch_file() as path:
        invoke(java_class("spark.io.LocalNpy").write, tensor, path)
        return np.load(path)


def array(element_class: str, elements: Sequence[Any]) -> Any:
    """Returns a Java array, which Py4J needs for variable arguments."""
    result = gateway().new_array(getattr(gateway().jvm, element_class), len(elements))
    for index, element in enumerate(elements):
        result[index] = to_java(element)
    return result


def items(java_list: Any) -> list[Any]:
    """Py4J ends a loop over a Java list with a Java exception, which PySpark takes long to convert."""
    return [java_list.get(index) for index in range(java_list.size())]


def sizes(given: int | Sequence[int] | None) -> Any:
    listed = [] if given is None else np.atleast_1d(given).tolist()
    if any(type(size) is not int for size in listed):
        raise error("dtype", f"sizes are integers, not {given!r}")
    return array("long", listed)


def strings(given: Sequence[Any]) -> Any:
    return array("java.lang.String", [str(element) for element in given])


def dtype_name(dtype: npt.DTypeLike) -> str:
    return dtype if isinstance(dtype, str) else np.dtype(dtype).name


def dtype(given: npt.DTypeLike) -> Any:
    return invoke(java_class("core.DType").named, dtype_name(given))


def file_format(name: str | None) -> Any:
    return None if name is None else invoke(java_class("spark.TensorFormat").named, name)


def shape(given: int | Sequence[int]) -> Any:
    return invoke(java_class("core.Shape").of, sizes(given))


def configured(builder: Any, **options: Any) -> Any:
    """Calls a Java builder's method for each option that is not None."""
    for method, value in options.items():
        if value is not None:
            builder = invoke(getattr(builder, method), value)
    return builder


def gateway() -> Any:
    if is_remote():
        raise error(
            "unsupported",
            "distributed tensors need RDDs, which Spark Connect does not offer; use a classic session, or columns",
        )
    from pyspark import SparkContext

    if SparkContext._gateway is None:
        raise error("unsupported", "there is no Spark session; start one first")
    return SparkContext._gateway


@contextmanager
def _scratch_file() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="spark-tensor-") as folder:
        yield os.path.join(folder, "array.npy")
