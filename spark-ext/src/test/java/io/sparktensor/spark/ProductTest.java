package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestRatios;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ProductTest {
    private static final DType DOUBLE = DType.FLOAT64;

    private final SparkSession spark = SolverSessions.forced(TestSessions.local());

    @ParameterizedTest
    @CsvSource({"1, 4, 5, 2", "4, 2, 3, 4", "6, 3, 2, 1", "5, 5, 1, 6"})
    void noRemainderIsCountedTwice(int rows, int leftDepth, int rightDepth, int columns) {
        assertOnesGiveFives(rows, leftDepth, rightDepth, columns);
    }

    @Test
    @Tag("long")
    void noRemainderIsCountedTwiceAtAnyPairOfBlockings() {
        Shape blockings = Shape.of(6, 5, 5, 6);
        for (long position = 0; position < blockings.count(); position++) {
            long[] sizes = blockings.coordinates(position);
            assertOnesGiveFives(sizes[0] + 1, sizes[1] + 1, sizes[2] + 1, sizes[3] + 1);
        }
    }

    private void assertOnesGiveFives(long rows, long leftDepth, long rightDepth, long columns) {
        DistributedTensor left = Tensors.distribute(spark, fromFunction(DOUBLE, 6, 5, (i, j) -> 1), rows, leftDepth);
        DistributedTensor right =
                Tensors.distribute(spark, fromFunction(DOUBLE, 5, 6, (i, j) -> 1), rightDepth, columns);
        assertThat(left.matmul(right).collect()).isEqualTo(fromFunction(DOUBLE, 6, 6, (i, j) -> 5));
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "FLOAT64"})
    void raggedTilesGiveTheExactProduct(DType dtype) {
        Tensor a = fromFunction(dtype, 37, 23, (i, j) -> (i * 7 + j) % 5 - 2);
        Tensor b = fromFunction(dtype, 23, 29, (i, j) -> (i + j * 3) % 7);
        DistributedTensor left = Tensors.distribute(spark, a, 8, 5).compute();
        DistributedTensor product =
                left.matmul(Tensors.distribute(spark, b, 6, 9).add(0));
        assertThat(product.explain()).contains("2-D grid");
        assertThat(TestRatios.distance(product.collect(), TestRatios.multiply(a, b)))
                .isZero();
        assertThat(TestRatios.distance(left.transpose().matmul(left).collect(), TestRatios.multiply(a.transpose(), a)))
                .isZero();
    }

    @Test
    void aLongInnerAxisIsSummedInGroups() {
        int depth = 2_500_000;
        DistributedTensor a =
                Tensors.fromFunction(spark, DType.FLOAT32, Shape.of(8, depth), at -> at[0] + 1, 4, 1 << 18);
        DistributedTensor b = Tensors.fromFunction(
                spark, DType.FLOAT32, Shape.of(depth, 4), at -> at[0] % 4 == at[1] ? 1 : 0, 1 << 18, 4);
        DistributedTensor product = a.matmul(b);
        assertThat(product.explain()).contains("3-D grid");
        assertThat(product.collect()).isEqualTo(fromFunction(DType.FLOAT32, 8, 4, (i, j) -> (i + 1) * depth / 4.0));
    }
}
