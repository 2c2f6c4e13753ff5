"""What must hold for columns in a classic session and, when this is run as a script, over Spark Connect."""

import sys

import numpy as np
import pytest
import spark_tensor as st
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def check(spark: SparkSession) -> None:
    table = spark.sql("SELECT id, array(array(1F, 2F), array(3F, float(id))) AS m FROM range(2)")
    weights = np.arange(200, dtype=np.float32).reshape(2, 100)
    result = table.where("id = 1").select(
        st.sum("m", keepdim=True, dim=(1,)).alias("sum"),
        st.cat([F.col("m"), np.zeros((1, 2))]).alias("cat"),
        st.topk(st.mul("m", 0.5), k=1).indices.alias("top"),
        st.matmul("m", weights).alias("product"),
        st.try_index_select("m", 0, F.array(F.col("id") + 5)).alias("faulty"),
    )
    assert result.first().asDict() == {
        "sum": [[3], [4]],
        "cat": [[1, 2], [3, 1], [0, 0]],
        "top": [[1], [0]],
        "product": (np.array([[1, 2], [3, 1]]) @ weights).tolist(),
        "faulty": None,
    }
    assert table.agg(st.var_agg("m", correction=0)).first()[0] == [[0, 0], [0, 0.25]]


if __name__ == "__main__":
    client = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
    check(client)
    with pytest.raises(NotImplementedError, match="Spark Connect"):
        st.from_column(client.range(1), "id", "id")
