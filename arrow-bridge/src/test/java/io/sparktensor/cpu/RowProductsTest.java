package io.sparktensor.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowProductsTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowsProductDoesNotDependOnTheOtherRows(boolean scalar) {
        Kernels kernels = scalar ? new Kernels() : CpuInfo.kernels();
        Random random = new Random(1);
        for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64)) {
            for (int[] sizes : new int[][] {{3, 5}, {300, 1}, {256, 10}, {33, 47}, {128, 32}, {520, 17}}) {
                Tensor rows = Tensor.of(random.doubles(401L * sizes[0], -1, 1).toArray(), 401, sizes[0])
                        .to(dtype);
                Tensor matrix = Tensor.of(
                                random.doubles((long) sizes[0] * sizes[1], -1, 1)
                                        .toArray(),
                                sizes[0],
                                sizes[1])
                        .to(dtype);
                for (Tensor laidOut : List.of(matrix, Views.permute(Storage.copy(Views.permute(matrix, 1, 0)), 1, 0))) {
                    Tensor together = RowProducts.multiply(kernels, rows, laidOut);
                    assertThat(together.toDoubleArray())
                            .containsExactly(
                                    rows.matmul(matrix).toDoubleArray(), within(dtype == DType.FLOAT32 ? 1e-4 : 1e-12));
                    for (int row = 0; row < 401; row += 57) {
                        assertThat(RowProducts.multiply(kernels, rows.narrow(0, row, 1), laidOut))
                                .isEqualTo(together.narrow(0, row, 1));
                    }
                }
            }
        }
    }
}
