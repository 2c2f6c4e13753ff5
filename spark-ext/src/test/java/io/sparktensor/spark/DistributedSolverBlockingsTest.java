package io.sparktensor.spark;

import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Every matrix type in both precisions, at blocks of 1, ragged blocks and blocks larger than the matrix. */
@Tag("long")
class DistributedSolverBlockingsTest extends DistributedSolverTest {
    @Override
    protected Stream<Problem> problems() {
        return everyType(new int[] {1, 1}, new int[] {2, 3}, new int[] {5, 1}, new int[] {10, 3}, new int[] {50, 20});
    }
}
