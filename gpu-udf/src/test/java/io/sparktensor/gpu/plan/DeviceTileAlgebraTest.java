package io.sparktensor.gpu.plan;

import static io.sparktensor.linalg.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.TileAlgebra;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Products;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeviceTileAlgebraTest extends TileAlgebraContract {
    private final SimulatedTileDevice device = new SimulatedTileDevice();

    @Override
    protected TileAlgebra algebra() {
        return new DeviceTileAlgebra(() -> device, Supplier::get);
    }

    private Tensor product(int columns) {
        return Blas.using(
                algebra(),
                () -> Products.matmul(gaussian(DType.FLOAT64, M, K, 1), gaussian(DType.FLOAT64, K, columns, 2)));
    }

    @AfterEach
    void theDeviceWasUsedAndHoldsNothing() {
        assertThat(device.allocations).isPositive();
        assertThat(device.live).isZero();
    }

    @Test
    void aThinCallStaysOnTheHost() {
        product(DeviceTileAlgebra.THINNEST - 1);
        assertThat(device.allocations).isZero();
        product(DeviceTileAlgebra.THINNEST);
        assertThat(device.allocations).isEqualTo(3);
    }

    @Test
    void aFullDeviceIsAPlainError() {
        device.room = 2;
        assertThatThrownBy(() -> product(N))
                .hasMessageContaining("the GPU has no room")
                .hasNoCause();
    }
}
