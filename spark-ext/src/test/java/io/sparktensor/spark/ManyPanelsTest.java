package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class ManyPanelsTest {
    private static final int SIZE = 400;

    @Test
    void twoHundredPanelsNeedNoDeepStack() {
        SparkSession spark = SolverSessions.forced(TestSessions.local());
        Tensor a = TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DType.FLOAT64, SIZE, 1);
        Tensor b = TestMatrices.gaussian(DType.FLOAT64, SIZE, 2, 2);
        DistributedTensor factor =
                Linalg.cholesky(Tensors.distribute(spark, a, SIZE / 200)).l();
        Tensor l = factor.collect();
        assertThat(TestRatios.factorization(a, l, l.transpose())).isLessThan(TestRatios.THRESHOLD);
        assertThat(TestRatios.solve(
                        a, Tensors.distribute(spark, b).choleskySolve(factor).collect(), b))
                .isLessThan(TestRatios.THRESHOLD);

        Tensor general = TestMatrices.gaussian(DType.FLOAT64, SIZE, SIZE, 3);
        Lu lu = Linalg.lu(Tensors.distribute(spark, general, SIZE / 200));
        Tensor permuted = general.indexSelect(0, lu.permutation().collect());
        assertThat(TestRatios.factorization(permuted, lu.l().collect(), lu.u().collect()))
                .isLessThan(TestRatios.THRESHOLD);
    }
}
