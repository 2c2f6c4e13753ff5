package io.sparktensor.jobs.bench;

import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Tensors;

/** One operator for each way in which distributed data moves, to see how its time grows with the size. */
final class DataMovements {
    private DataMovements() {}

    static DistributedTensor apply(Workload workload, DistributedTensor a) {
        return switch (workload) {
            case VAR -> a.var(0);
            case CUMSUM -> a.cumsum(0);
            case MASKED_SELECT -> a.maskedSelect(a.gt(0.5));
            case SORT_COLUMNS -> a.sort(0, false).values();
            case TRANSPOSE -> a.transpose().flatten();
            case SHUFFLE -> a.shuffle(1);
            default -> throw new IllegalArgumentException("another contender runs " + workload);
        };
    }

    /** Compares some sums of the result with those that other operators find in the input. */
    static double error(Workload workload, DistributedTensor a, DistributedTensor result) {
        long rows = a.shape().size(0);
        return switch (workload) {
            case VAR ->
                distance(
                        result.mul(rows - 1),
                        a.pow(2).sum(0).sub(a.sum(0).pow(2).div(rows)));
            case CUMSUM -> distance(result.narrow(0, rows - 1, 1), a.sum(0));
            case MASKED_SELECT -> distance(result.sum(), a.where(a.gt(0.5), 0).sum());
            case SORT_COLUMNS ->
                // Only the steps of a sorted column add up to its range.
                distance(
                        result.narrow(0, 1, rows - 1)
                                .sub(result.narrow(0, 0, rows - 1))
                                .abs()
                                .sum(0),
                        a.amax(0).sub(a.amin(0)));
            case TRANSPOSE -> distance(result.reshape(-1, rows).sum(1), a.sum(0));
            case SHUFFLE -> distance(result.sum(1), a.sum(1).indexSelect(0, Tensors.randperm(a.spark(), rows, 1)));
            default -> throw new IllegalArgumentException("another contender runs " + workload);
        };
    }

    private static double distance(DistributedTensor got, DistributedTensor want) {
        return Errors.distance(got.collect(), want.collect());
    }
}
