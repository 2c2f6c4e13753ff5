"""Scores the column `x` with a PyTorch network. Arguments: MODEL.safetensors IN OUT [CHECKPOINT, for a stream]."""

import sys

import spark_tensor as st
from pyspark.sql import SparkSession

model, source, target, *checkpoint = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
w1, b1, w2, b2 = (st.load(f"{model}#{name}") for name in ("0.weight", "0.bias", "2.weight", "2.bias"))
scores = ((st.col("x") @ w1.T + b1).relu() @ w2.T + b2).softmax(0).alias("scores")
rows = spark.read.parquet(source)
if checkpoint:
    stream = spark.readStream.schema(rows.schema).parquet(source).select("id", scores).writeStream
    stream.trigger(availableNow=True).start(target, checkpointLocation=checkpoint[0]).awaitTermination()
else:
    rows.select("id", scores).write.parquet(target)
