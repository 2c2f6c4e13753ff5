package io.sparktensor.ops;

import static io.sparktensor.core.NamedArgument.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;

class WrongCallTest {
    private static final Tensor MATRIX = Tensor.zeros(DType.FLOAT32, 2, 3);

    @Test
    void namesTheOperatorTheArgumentAndBothShapes() {
        assertThatThrownBy(() -> MATRIX.add(Tensor.zeros(DType.FLOAT32, 4)))
                .hasMessage("add: other of shape [4] does not broadcast with self of shape [2, 3]");
        assertThatThrownBy(() -> MATRIX.matmul(MATRIX))
                .hasMessage("matmul: other of shape [2, 3] must have one row for each column of self of shape [2, 3]");
        assertThatThrownBy(() -> MATRIX.gather(0, MATRIX))
                .hasMessage("gather: index must be an int64 or int32 tensor, not a tensor of float32");
    }

    @Test
    void showsTheSignatureWhenArgumentsDoNotFit() {
        assertThatThrownBy(() -> MATRIX.call("add", MATRIX))
                .hasMessage("add: other is missing; call it as add(self, other, alpha=1)");
        assertThatThrownBy(() -> MATRIX.call("sum", MATRIX, named("axis", 1)))
                .hasMessageStartingWith("sum: no parameter is called axis");
        assertThatThrownBy(() -> MATRIX.call("sum", MATRIX, 0, named("dim", 1)))
                .hasMessageStartingWith("sum: dim is given twice");
        assertThatThrownBy(() -> MATRIX.call("summ", MATRIX)).hasMessage("no operator is called 'summ'");
    }

    @Test
    void namedArgumentsSkipDefaults() {
        assertThat(MATRIX.call("var", MATRIX, named("keepdim", true)))
                .containsExactly(Tensor.zeros(DType.FLOAT32, 1, 1));
    }

    @Test
    void resultsPastTheLimitAreRefusedBeforeTheyAreAllocated() {
        Tensor column = Tensor.zeros(DType.FLOAT32, 100_000, 1);
        List<Runnable> calls = List.of(
                () -> MATRIX.expand(1L << 40, 2, 3),
                () -> MATRIX.histc(1L << 40, 0, 1),
                () -> MATRIX.histogramdd(new long[] {1 << 20, 1 << 20, 1 << 20}, null, null, false),
                () -> MATRIX.add(1).multinomial(1L << 40, true, 1),
                () -> MATRIX.asStrided(new long[] {1L << 40}, new long[] {0}, 0),
                () -> column.add(column.transpose()),
                () -> column.matmul(column.transpose()));
        for (Runnable call : calls) {
            assertThatThrownBy(call::run).hasFieldOrPropertyWithValue("kind", Kind.LIMIT);
        }
    }
}
