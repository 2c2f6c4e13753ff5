package io.sparktensor.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.TensorException.Kind;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class LazyTensorTest {
    private static Tensor counting(long... shape) {
        return Tensor.fromFunction(DType.FLOAT64, Shape.of(Shape.of(shape).count()), at -> at[0])
                .reshape(shape);
    }

    private static <T extends TensorOperators<T>> T chain(T start, Tensor other, long seed, int length) {
        Random random = new Random(seed);
        T value = start;
        for (int i = 0; i < length; i++) {
            value = switch (random.nextInt(9)) {
                case 0 -> value.add(other);
                case 1 -> value.mul(random.nextInt(5) - 2);
                case 2 -> value.tanh();
                case 3 -> value.where(value.gt(other), other);
                case 4 ->
                    value.to(List.of(DType.INT8, DType.INT32, DType.FLOAT32, DType.FLOAT64)
                            .get(random.nextInt(4)));
                case 5 -> value.addcmul(value, other, 1).clamp(-100, 100);
                case 6 -> value.sub(value.amax(new int[] {1}, true));
                case 7 -> value.div(3);
                default -> value.maximum(other);
            };
        }
        return value;
    }

    @Property(seed = "1", tries = 100)
    void fusedEqualsUnfused(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 300) int length,
            @ForAll @IntRange(min = 1, max = 700) int width) {
        Tensor start = counting(3, width).sin().mul(9).to(DType.FLOAT32);
        Tensor other = counting(width).cos().mul(4).to(DType.INT16);
        assertThat(chain(start.lazy(), other, seed, length).evaluate()).isEqualTo(chain(start, other, seed, length));
    }

    @Test
    void aVeryLongChainDoesNotOverflowTheStack() {
        LazyTensor value = counting(2).lazy();
        for (int i = 0; i < 50_000; i++) {
            value = value.add(1);
        }
        assertThat(value.evaluate().toDoubleArray()).containsExactly(50_000, 50_001);
    }

    @Test
    void writesIntoTheCallersArray() {
        double[] storage = {1, 2, -1, 3, 4, -1};
        Tensor matrix = Layout.ROW_MAJOR.padded(3).view(Tensor.of(storage), 2, 2);
        assertThat(matrix.lazy().mul(10).add(matrix).into(matrix)).isSameAs(matrix);
        assertThat(storage).containsExactly(11, 22, -1, 33, 44, -1);
    }

    @Test
    void theTargetMayOverlapAnInputInAnyWay() {
        Tensor matrix = counting(300, 300);
        Tensor wanted = matrix.add(matrix.transpose());
        assertThat(matrix.lazy().add(matrix.transpose()).into(matrix)).isEqualTo(wanted);

        Tensor vector = counting(100_000);
        vector.narrow(0, 0, 99_999).lazy().into(vector.narrow(0, 1, 99_999));
        assertThat(vector.narrow(0, 1, 99_999)).isEqualTo(counting(99_999));

        Tensor large = counting(70, 3, 1000);
        assertThat(large.lazy().neg().into(large))
                .isEqualTo(counting(70, 3, 1000).neg());
    }

    @Test
    void anErrorLeavesTheTargetAsItWas() {
        Tensor values = counting(100_000).to(DType.INT64);
        assertThatThrownBy(() -> values.lazy().fmod(values.sub(99_999)).into(values))
                .hasFieldOrPropertyWithValue("kind", Kind.ZERO_DIVISION);
        assertThatThrownBy(() -> values.lazy().mul(0.5).into(values)).hasFieldOrPropertyWithValue("kind", Kind.DTYPE);
        assertThatThrownBy(() -> values.lazy().sum().into(values)).hasFieldOrPropertyWithValue("kind", Kind.SHAPE);
        assertThatThrownBy(() -> values.lazy().into(values.narrow(0, 0, 1).expand(100_000)))
                .hasMessageContaining("repeats its elements");
        assertThat(values).isEqualTo(counting(100_000).to(DType.INT64));
    }
}
