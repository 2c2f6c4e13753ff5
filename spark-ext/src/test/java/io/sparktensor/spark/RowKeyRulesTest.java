package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.block.RowKeys;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class RowKeyRulesTest {
    private static final RowKeys OURS = () -> "ours";
    private static final RowKeys THEIRS = () -> "theirs";
    private static final Tensor MATRIX =
            Tensor.fromFunction(DType.FLOAT64, Shape.of(4, 3), at -> at[0] + at[1] * at[0] * at[0]);

    private final SparkSession spark = TestSessions.local();

    private DistributedTensor keyed(RowKeys keys, Tensor tensor) {
        return DistributedTensor.of(
                Tensors.distribute(spark, tensor, 2).blocks().withKeys(Map.of(0, keys)));
    }

    @Test
    void keysFollowTheirAxis() {
        DistributedTensor x = keyed(OURS, MATRIX);
        assertThat(List.of(
                        x.mul(MATRIX).sub(x.mean(0)),
                        x.softmax(1).argmax(1),
                        x.rechunk(3).cumsum(0),
                        x.matmul(Tensor.of(new double[] {1, 1, 1})),
                        x.transpose().transpose().reshape(4, 3, 1),
                        x.sort(1, false).indices().narrow(1, 0, 1),
                        x.cat(1, MATRIX),
                        x.qr().q(),
                        Tensors.distribute(spark, MATRIX).indexSelect(0, x.argmax(1)),
                        x.mapRows(DType.FLOAT64, Shape.of(), (rows, origin) -> rows.sum(1))))
                .allSatisfy(result -> assertThat(result.keys()).isEqualTo(Map.of(0, OURS)));
        assertThat(x.transpose().keys()).isEqualTo(Map.of(1, OURS));
        assertThat(x.stack(0, x).keys()).isEqualTo(Map.of(1, OURS));
    }

    @Test
    void keysEndWhereTheRowsDo() {
        DistributedTensor x = keyed(OURS, MATRIX);
        assertThat(List.of(
                        x.sum(0),
                        x.flatten(),
                        x.sort(0, false).values(),
                        x.transpose().matmul(x),
                        x.withoutKeys()))
                .allSatisfy(result -> assertThat(result.keys()).isEmpty());
    }

    @Test
    void rowsOfDifferentKeysNeverMeet() {
        DistributedTensor x = keyed(OURS, MATRIX);
        DistributedTensor y = keyed(THEIRS, MATRIX);
        List<Runnable> calls = List.of(
                () -> x.add(y),
                () -> x.dist(y, 2),
                () -> x.equal(y),
                () -> x.cat(1, y),
                () -> x.transpose().matmul(y),
                () -> x.gather(1, y.argmax(1, true)),
                () -> x.crossEntropyLoss(y.argmax(1)),
                () -> x.maskedSelect(y.gt(0)),
                () -> x.linalgLstsq(y),
                () -> x.parShuffle(y, 1));
        assertThat(calls).allSatisfy(call -> assertThatThrownBy(call::run).hasMessageContaining("different row keys"));
        assertThat(x.add(y.withoutKeys()).collect()).isEqualTo(MATRIX.mul(2));
    }
}
