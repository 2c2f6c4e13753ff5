package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Elementwise sums of integers. Overflows are counted, so that only the whole sum must fit, whatever the rows' order. */
final class IntegerSum implements Accumulator {
    private final boolean refusesOverflow;
    private final CommonShape shape = new CommonShape();
    private long[] sums = {};

    /** How many times 2^64 each sum lacks; empty until one does. */
    private long[] carries = {};

    IntegerSum(boolean refusesOverflow) {
        this.refusesOverflow = refusesOverflow;
    }

    @Override
    public void add(@Nullable Object[] arguments, double weight) {
        take((Tensor) Objects.requireNonNull(arguments[0]));
    }

    @Override
    public List<Tensor> state() {
        if (shape.isUnset()) {
            return List.of();
        }
        return carries.length == 0 ? List.of(shape.wrap(sums)) : List.of(shape.wrap(sums), Tensor.of(carries));
    }

    @Override
    public void merge(List<Tensor> state) {
        take(state.get(0));
        long[] more = state.size() > 1 ? state.get(1).toLongArray() : new long[0];
        for (int i = 0; i < more.length; i++) {
            carry(i, more[i]);
        }
    }

    @Override
    public @Nullable Tensor result() {
        for (int i = 0; refusesOverflow && i < carries.length; i++) {
            if (carries[i] != 0) {
                throw Kind.ARGUMENT.error(
                        "the sum at %s is %s, which overflows int64; convert with tensor_to(t, 'float64')",
                        Arrays.toString(shape.wrap(sums).shape().coordinates(i)),
                        BigInteger.valueOf(carries[i]).shiftLeft(Long.SIZE).add(BigInteger.valueOf(sums[i])));
            }
        }
        return shape.isUnset() ? null : shape.wrap(sums);
    }

    private void take(Tensor tensor) {
        if (shape.isUnset()) {
            sums = new long[(int) tensor.shape().count()];
        }
        shape.require(tensor);
        long[] values = tensor.toLongArray();
        for (int i = 0; i < values.length; i++) {
            long sum = sums[i] + values[i];
            if (((sums[i] ^ sum) & (values[i] ^ sum)) < 0) {
                carry(i, Long.signum(values[i]));
            }
            sums[i] = sum;
        }
    }

    private void carry(int index, long times) {
        carries = carries.length == 0 ? new long[sums.length] : carries;
        carries[index] += times;
    }
}
