package io.sparktensor.jobs.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;

/** The other systems that take part, by name, and the Python that runs some of them. */
record Peers(Set<String> names, String python) {
    static final List<String> NAMES =
            List.of("pytorch", "dask", "mllib", "pandas-udf", "spark-higher-order", "spark-cross-join", "pytorch-cuda");

    List<Contender> contenders(SparkSession spark, int cores, boolean gpu) {
        List<Contender> all = new ArrayList<>(
                PythonPeer.all(python, Math.min(cores, Runtime.getRuntime().availableProcessors()), gpu));
        all.add(new MllibPeer(spark));
        all.add(ArrayColumns.higherOrderFunctions(spark));
        all.add(new NearestRows("spark-cross-join", spark, true));
        return all.stream().filter(peer -> names.contains(peer.name())).toList();
    }
}
