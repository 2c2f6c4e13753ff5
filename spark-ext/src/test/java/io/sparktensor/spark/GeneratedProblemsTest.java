package io.sparktensor.spark;

import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Problems with known answers, like those of the public data sets, for a checkout that does not have these. */
class GeneratedProblemsTest {
    private static final int ORDER = 12;

    private final SparkSession spark = SolverSessions.forced(TestSessions.local());

    @TempDir
    Path folder;

    /** Returns a symmetric tridiagonal matrix with -1 beside its diagonal, by way of a Matrix Market file. */
    private DistributedTensor tridiagonal(int diagonal) throws IOException {
        StringBuilder text = new StringBuilder("%%MatrixMarket matrix coordinate real symmetric\n");
        text.append(ORDER + " " + ORDER + " " + (2 * ORDER - 1) + "\n");
        for (int row = 1; row <= ORDER; row++) {
            text.append(row + " " + row + " " + diagonal + "\n").append(row > 1 ? row + " " + (row - 1) + " -1\n" : "");
        }
        Path file = Files.writeString(folder.resolve(diagonal + ".mtx"), text);
        return Tensors.read(spark, file.toString()).rechunk(5);
    }

    @Test
    void anExactQuinticKeepsEightDigits() {
        Tensor powers =
                Tensor.fromFunction(DType.FLOAT64, Shape.of(21, 6), at -> Math.pow((double) at[0], (double) at[1]));
        try (LeastSquares fit =
                Linalg.lstsq(Tensors.distribute(spark, powers, 7), Tensors.distribute(spark, powers.sum(1), 7))) {
            assertThat(fit.solution().collect().toDoubleArray())
                    .containsExactly(new double[] {1, 1, 1, 1, 1, 1}, within(1e-8));
        }
    }

    @Test
    void choleskyGivesTheDeterminantOrRefuses() throws IOException {
        try (Cholesky cholesky = Linalg.cholesky(tridiagonal(2))) {
            assertThat(cholesky.logDeterminant()).isCloseTo(Math.log(ORDER + 1), within(1e-13));
        }
        DistributedTensor indefinite = tridiagonal(1);
        assertThatThrownBy(() -> Linalg.cholesky(indefinite))
                .hasMessageContaining("not positive definite: leading minor");
    }

    @Test
    void aSystemWithZerosOnItsDiagonalIsSolved() throws IOException {
        DistributedTensor a = tridiagonal(0);
        Tensor b = TestMatrices.gaussian(DType.FLOAT64, ORDER, 2, 1);
        Tensor x = Linalg.solve(a, Tensors.distribute(spark, b)).collect();
        assertThat(TestRatios.solve(a.collect(), x, b)).isLessThan(THRESHOLD);
    }

    @Test
    void aBigEndianColumnMajorFileOfVersionTwoIsRead() throws IOException {
        byte[] header =
                "{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }\n".getBytes(StandardCharsets.US_ASCII);
        ByteBuffer bytes = ByteBuffer.allocate(12 + header.length + 24)
                .put((byte) 0x93)
                .put("NUMPY".getBytes(StandardCharsets.US_ASCII));
        bytes.put((byte) 2)
                .put((byte) 0)
                .putInt(Integer.reverseBytes(header.length))
                .put(header);
        IntStream.range(0, 6).forEach(bytes::putInt);
        Path file = Files.write(folder.resolve("a.npy"), bytes.array());
        assertThat(Tensors.read(spark, file.toString()).collect())
                .isEqualTo(Tensor.of(new int[] {0, 2, 4, 1, 3, 5}, 2, 3));
    }
}
