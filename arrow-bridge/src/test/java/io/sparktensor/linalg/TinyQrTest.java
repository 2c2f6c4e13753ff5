package io.sparktensor.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.Tensor;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TinyQrTest {
    @ParameterizedTest
    @CsvSource({"60, 9", "9, 9", "2, 5", "1, 3", "7, 1"})
    void agreesWithLapack(int rows, int columns) {
        Tensor matrix =
                Tensor.of(new Random(0).doubles((long) rows * columns, -1, 1).toArray(), rows, columns);
        Tensor wanted = HouseholderQr.of(RowBlock.of("a", matrix, 0)).r();
        Tensor r = TinyQr.r(matrix).orElseThrow();
        assertThat(r.shape()).isEqualTo(wanted.shape());
        assertThat(r.toDoubleArray()).containsExactly(wanted.toDoubleArray(), within(1e-13));
        assertThat(TinyQr.r(r)).contains(r);
    }

    @Test
    void leavesExtremeValuesToLapack() {
        assertThat(TinyQr.r(Tensor.of(new double[] {3e200, 4e200}, 2, 1))).isEmpty();
        assertThat(TinyQr.r(Tensor.of(new double[] {3e-200, 4e-200}, 2, 1))).isEmpty();
    }
}
