"""Column functions, in a classic session and over Spark Connect."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import column_checks
import declare_operators
import spark_tensor as st
from conftest import CONNECT_PORT
from pyspark.sql import SparkSession


def test_classic(spark: SparkSession) -> None:
    column_checks.check(spark)


def test_connect_with_the_module_from_pip(spark: SparkSession, tmp_path: Path) -> None:
    project = tmp_path / "project"
    shutil.copytree(Path(__file__).parents[2] / "main" / "python", project / "src" / "main" / "python")
    shutil.copy(Path(__file__).parents[3] / "pyproject.toml", project)
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, project], check=True)
    client = [sys.executable, column_checks.__file__, f"sc://127.0.0.1:{CONNECT_PORT}"]
    subprocess.run(client, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}, check=True)


def test_every_sql_function_is_declared(spark: SparkSession) -> None:
    assert declare_operators.TARGET.read_text() == declare_operators.source(spark), "run declare_operators.py"
    names = [row.function for row in spark.sql("SHOW FUNCTIONS LIKE 'tensor*'").collect()]
    assert "tensor_add" in names
    assert [name for name in names if not hasattr(st, name.removeprefix("tensor_"))] == []
