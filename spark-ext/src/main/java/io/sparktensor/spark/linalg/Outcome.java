package io.sparktensor.spark.linalg;

import io.sparktensor.program.Node;
import java.util.List;
import java.util.function.Supplier;

/**
 * What the algorithm for a kernel found.
 *
 * @param details the algorithm's own result, from which checks and further solves start
 * @param outputs those of the kernel, in any float dtype, each computed when it is asked for
 * @param shortfall as in {@link DistributedSvd}
 */
record Outcome(Object details, List<Supplier<Node>> outputs, double shortfall) {
    static Outcome of(Node... outputs) {
        return of(List.of(outputs));
    }

    static Outcome of(List<Node> outputs) {
        return new Outcome(
                outputs,
                outputs.stream().<Supplier<Node>>map(output -> () -> output).toList(),
                0);
    }

    Outcome with(Object found, double missed) {
        return new Outcome(found, outputs, missed);
    }

    Outcome with(Object found) {
        return with(found, shortfall);
    }
}
