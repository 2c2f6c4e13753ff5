package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class LocalDecompositionTest extends DecompositionContract {
    private static final int[] SIZES = {1, 2, 5, 50};

    @Override
    Stream<Case> cases() {
        List<Case> cases = new ArrayList<>();
        for (TestMatrices.Type type : TestMatrices.Type.values()) {
            for (DType dtype : List.of(DType.FLOAT32, DType.FLOAT64)) {
                for (int rows : SIZES) {
                    IntStream.of(SIZES)
                            .forEach(columns -> cases.add(new Case(type, dtype, rows, columns, rows, columns)));
                }
            }
        }
        return cases.stream();
    }

    @Override
    List<Tensor> call(Case on, String operator, Object... arguments) {
        return ((Tensor) arguments[0])
                .call(operator, arguments).stream().map(Tensor.class::cast).toList();
    }
}
