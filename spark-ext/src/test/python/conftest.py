"""One real Spark session, and the module as users get it: from inside the built jar."""

import os
import socket
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

JAR = Path(__file__).parents[3] / "target" / "spark-tensor.jar"
SETTINGS = {
    "spark.jars": str(JAR),
    "spark.sql.extensions": "io.sparktensor.spark.TensorExtensions",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}
with socket.create_server(("127.0.0.1", 0)) as probe:
    CONNECT_PORT = probe.getsockname()[1]
CONNECT_SERVER = {
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": str(CONNECT_PORT),
}

sys.path.insert(0, str(JAR))
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)


@pytest.fixture(scope="session")
def spark() -> SparkSession:
    return SparkSession.builder.master("local[2]").config(map=SETTINGS | CONNECT_SERVER).getOrCreate()
