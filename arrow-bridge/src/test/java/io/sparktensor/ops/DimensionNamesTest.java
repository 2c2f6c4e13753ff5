package io.sparktensor.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.Tensor;
import org.junit.jupiter.api.Test;

class DimensionNamesTest {
    private static final Tensor NAMED =
            Tensor.of(new double[] {1, 2, 3, 4, 5, 6}, 2, 3).withNames("row", "column");

    @Test
    void namesFollowTheirDimensions() {
        assertThat(NAMED.mul(2).exp().names()).containsExactly("row", "column");
        assertThat(NAMED.transpose().names()).containsExactly("column", "row");
        assertThat(NAMED.sort(1, true).indices().names()).containsExactly("row", "column");
        assertThat(NAMED.flatten().names()).isEmpty();
        assertThat(NAMED.call("sum", NAMED, "row"))
                .containsExactly(Tensor.of(new double[] {5, 7, 9}).withNames("column"));
    }

    @Test
    void namesThatDoNotLineUpAreRefused() {
        assertThat(NAMED.sum(0).add(NAMED).names()).containsExactly("row", "column");
        assertThatThrownBy(() -> NAMED.add(NAMED.sum(0).withNames("depth")))
                .hasMessage("add: the dimension names [row, column] and [depth] do not line up");
    }
}
