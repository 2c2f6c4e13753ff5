package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.linalg.TestMatrices;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

@Tag("long")
class DistributedDecompositionSweepTest extends DistributedDecompositionTest {
    /** The types take turns. With {@code -Ddecompositions.types=8} each meets every layout. */
    private static final int TYPES_PER_LAYOUT = Integer.getInteger("decompositions.types", 2);

    /** Rows, columns and a block's. */
    private static final int[][] LAYOUTS = {
        {50, 10, 1, 10},
        {50, 10, 3, 3},
        {50, 50, 20, 20},
        {5, 5, 1, 1},
        {1, 1, 1, 1},
        {2, 2, 1, 1},
        {10, 50, 3, 20},
        {31, 23, 13, 6},
        {17, 23, 5, 8},
        {3, 1, 2, 1},
        {13, 13, 50, 50}
    };

    @Override
    Stream<Case> cases() {
        List<Case> cases = new ArrayList<>();
        TestMatrices.Type[] types = TestMatrices.Type.values();
        for (int index = 0; index < LAYOUTS.length; index++) {
            int[] layout = LAYOUTS[index];
            for (int turn = 0; turn < TYPES_PER_LAYOUT; turn++) {
                DType dtype = (index + turn) % 3 == 0 ? DType.FLOAT32 : DType.FLOAT64;
                TestMatrices.Type type = types[cases.size() % types.length];
                cases.add(new Case(type, dtype, layout[0], layout[1], layout[2], layout[3]));
            }
        }

        return cases.stream();
    }
}
