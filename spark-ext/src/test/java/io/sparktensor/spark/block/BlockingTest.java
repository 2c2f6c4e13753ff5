package io.sparktensor.spark.block;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockingTest {
    @ParameterizedTest
    @CsvSource({
        "1000000, 100, 20971, 100",
        "500000, 256, 8192, 256",
        "8192, 8192, 1024, 1024",
        "1000000, 4096, 512, 4096",
        "100, 1000000, 2, 1000000",
        "3, 5000000, 1, 2097152",
        "0, 10000000000, 0, 10000000000"
    })
    void choosesTheDefaultBlockByShape(long rows, long columns, long blockRows, long blockColumns) {
        assertThat(Blocking.standard(Shape.of(rows, columns)).largestBlock())
                .isEqualTo(Shape.of(blockRows, blockColumns));
    }

    @Test
    void letsTheLastRequestedSizeServeFurtherAxes() {
        Grid grid = Blocking.requested(Shape.of(5, 7, 2), 2, 3);
        assertThat(grid).isEqualTo(Grid.of(new long[] {0, 2, 4, 5}, new long[] {0, 3, 6, 7}, new long[] {0, 2}));
        assertThat(grid.overlapping(new Window(new long[] {3, 5, 0}, Shape.of(2, 2, 1))))
                .containsExactly(4, 5, 7, 8);
    }

    @Test
    void limitsBlocksByAddingCutsToTheAxesThatMayChange() {
        Grid grid = Grid.of(new long[] {0, 10}, new long[] {0, 1, 9});
        assertThat(Blocking.limited(grid, 30, 0)).isEqualTo(Grid.of(new long[] {0, 10}, new long[] {0, 1, 4, 7, 9}));
    }

    @Test
    void showsABlocksBytesToSparksMemoryAccounting() {
        assertThat(SizeEstimator.estimate(new Block(0, Tensor.zeros(DType.FLOAT64, 1 << 20))))
                .isBetween(8L << 20, 9L << 20);
    }
}
