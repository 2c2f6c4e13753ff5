package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.BroadcastTensor;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Small tensors that every task of a pass reads whole. */
final class Shared implements Serializable {
    private static final long serialVersionUID = 1;

    private final Source.Portable[] sources;

    Shared(SparkSession spark, List<Tensor> tensors) {
        sources = tensors.stream()
                .map(tensor -> BroadcastTensor.shipped(spark, new Source.Local(tensor)))
                .toArray(Source.Portable[]::new);
    }

    Tensor get(int position) {
        return sources[position].read(Window.whole(sources[position].shape()));
    }

    List<Tensor> all() {
        return IntStream.range(0, sources.length).mapToObj(this::get).toList();
    }
}
