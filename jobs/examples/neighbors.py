"""PCA, whitening and the ten nearest neighbours of the first 1000 embeddings, by their ids.

Arguments: a Parquet table with the columns `id` and `embedding`, and a path for the result.
"""

import sys

import spark_tensor as st
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
items = spark.read.parquet(sys.argv[1])
points = st.from_column(items, "id", "embedding")
queries = st.from_column(items.orderBy("id").limit(1000), "id", "embedding")

pca = st.linalg.pca(points, k=32)
scale = (pca.explained_variance**-0.5).astype(points.dtype)
found = st.linalg.knn(pca.transform(queries) * scale, pca.transform(points) * scale, k=10)

pairs = found.to_dataframe("query", "id")
pairs.join(items.drop("embedding"), "id").write.parquet(sys.argv[2])
