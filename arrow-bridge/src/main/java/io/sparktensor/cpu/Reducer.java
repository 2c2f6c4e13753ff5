package io.sparktensor.cpu;

import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Reduces a program's result as it is computed. */
final class Reducer {
    private Reducer() {}

    static void reduce(TileProgram program, ReductionLayout layout, Reduction reduction, Tensor result) {
        Scalar identity = reduction.identity(result.dtype());
        Object totals = Storage.array(result);
        if (totals instanceof double[] doubles) {
            Arrays.fill(doubles, identity.asDouble());
        } else {
            Arrays.fill((long[]) totals, identity.asLong());
        }
        DoubleBinaryOperator onDoubles = ScalarKernels.doubleFunction(reduction.combiner());
        LongBinaryOperator onLongs = ScalarKernels.longFunction(reduction.combiner());
        int total = (int) layout.arranged().count();
        Tile tile = program.result;
        for (int start = 0, count; start < total; start += count) {
            count = Math.min(Tile.CAPACITY, total - start);
            program.run(start, count);
            for (int i = 0; i < count; i++) {
                int at = (start + i) / layout.inner() / layout.length() * layout.inner() + (start + i) % layout.inner();
                if (totals instanceof double[] doubles) {
                    doubles[at] = onDoubles.applyAsDouble(doubles[at], tile.doubles[tile.offset + i]);
                } else if (totals instanceof long[] longs) {
                    longs[at] = onLongs.applyAsLong(longs[at], tile.longs[tile.offset + i]);
                }
            }
        }
    }
}
