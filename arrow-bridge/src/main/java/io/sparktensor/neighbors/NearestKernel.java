package io.sparktensor.neighbors;

import io.sparktensor.core.Metric;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Precision;
import io.sparktensor.program.MatrixKernel;
import java.util.Arrays;
import java.util.List;

/** Queries and points of any dtype to the distances and the numbers of each query's k nearest points. */
public record NearestKernel(String operator, List<MatrixKernel.Output> outputs, int k, Metric metric)
        implements MatrixKernel {
    /** One query's list fits a block. */
    public static final int MOST_NEIGHBORS = 1 << 21;

    @Override
    public String axes() {
        return "qd pd > q_ q_";
    }

    @Override
    public List<Tensor> compute(List<Tensor> operands) {
        NeighborSearch search = new NeighborSearch(operands.get(0), 0, k, metric);
        search.scan(operands.get(1), 0);
        List<Tensor> found = search.finish();
        double[] distances = Arrays.stream(found.get(0).toDoubleArray())
                .map(distance -> distance * sign())
                .toArray();
        return List.of(
                Precision.to(
                        outputs.get(0).dtype(),
                        Tensor.of(distances, found.get(0).shape().toArray())),
                found.get(1));
    }

    /** Returns the factor that turns what a search minimizes into the metric. */
    public int sign() {
        return metric == Metric.DOT ? -1 : 1;
    }
}
