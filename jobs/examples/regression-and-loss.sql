-- A regression for each group, and the cross-entropy of a classifier. The lines after a query are its result.
--
--   spark-sql --jars spark-ext/target/spark-tensor.jar \
--     --conf spark.sql.extensions=io.sparktensor.spark.TensorExtensions -f jobs/examples/regression-and-loss.sql

-- In each shop, sales are 10 + shop * advertising - 2 * price, plus noise.
CREATE TEMPORARY VIEW days AS
SELECT shop, array(advertising, price) AS x, 10 + shop * advertising - 2 * price + noise AS sales
FROM (
  SELECT id % 3 AS shop, pmod(hash(id, 1), 100) / 10 AS advertising, pmod(hash(id, 2), 50) / 10 AS price,
         hash(id, 3) % 100 / 10000 AS noise
  FROM range(30000));

-- One pass: each partition sends a small R factor for each shop.
SELECT shop, CAST(tensor_lstsq_agg(x, sales, intercept => true) AS ARRAY<DECIMAL(4, 2)>) AS coefficients
FROM days GROUP BY shop ORDER BY shop;
-- 0 | [10.00, 0.00, -2.00]
-- 1 | [10.00, 1.00, -2.00]
-- 2 | [10.00, 2.00, -2.00]

CREATE TEMPORARY VIEW samples AS
SELECT * FROM VALUES (array(2D, 0D), 0L), (array(0D, 2D), 1L), (array(1D, 1D), 2L), (array(-1D, 0D), 2L) AS t(x, label);

-- The logits of a linear model with three classes; a real one would come from tensor_load('weights.npy').
WITH scored AS (
  SELECT tensor_matmul(x, array(array(1D, 0D, -1D), array(0D, 1D, -1D))) AS logits, label FROM samples)
SELECT round(avg(tensor_cross_entropy_loss(logits, label)), 4) AS loss,
       avg(int(tensor_argmax(logits) = label)) AS accuracy
FROM scored;
-- 1.1028 | 0.75
