package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.linalg.Regression;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Least squares from the streamed R of {@code [1 x y]}, with each row scaled by the root of its weight. */
final class StreamedRegression implements Accumulator {
    private final DType precision;
    private final double ridge;
    private final int ones;
    private final StreamedQr qr;
    private Shape features = Shape.of();
    private Shape targets = Shape.of();
    private long count;

    StreamedRegression(DType precision, double ridge, boolean intercept) {
        this.precision = precision;
        this.ridge = ridge;
        this.ones = intercept ? 1 : 0;
        this.qr = new StreamedQr(precision);
    }

    @Override
    public void add(@Nullable Object[] arguments) {
        Tensor x = (Tensor) Objects.requireNonNull(arguments[0]);
        Tensor y = (Tensor) Objects.requireNonNull(arguments[1]);
        if (x.shape().rank() > 1 || y.shape().rank() > 1) {
            throw Kind.SHAPE.error("x of shape %s and y of shape %s must be vectors or numbers", x.shape(), y.shape());
        }
        admit(x.shape(), y.shape(), 1);
        double scale = arguments[2] instanceof Scalar weight ? root(weight.asDouble()) : 1;
        double[] left = StreamedQr.finite("x", x);
        double[] right = StreamedQr.finite("y", y);
        double[] row = new double[ones + left.length + right.length];
        Arrays.fill(row, 0, ones, 1);
        System.arraycopy(left, 0, row, ones, left.length);
        System.arraycopy(right, 0, row, ones + left.length, right.length);
        for (int i = 0; i < row.length; i++) {
            row[i] *= scale;
        }
        qr.addRow(row, right.length);
    }

    @Override
    public List<Tensor> state() {
        return count == 0
                ? List.of()
                : List.of(
                        qr.state().get(0),
                        Tensor.of(features.toArray()),
                        Tensor.of(targets.toArray()),
                        States.count(count));
    }

    @Override
    public void merge(List<Tensor> state) {
        admit(Shape.of(state.get(1).toLongArray()), Shape.of(state.get(2).toLongArray()), States.count(state.get(3)));
        qr.merge(state);
    }

    @Override
    public @Nullable Tensor result() {
        Tensor r = qr.result();
        if (r == null) {
            return null;
        }
        int unknowns = ones + (int) features.count();
        Regression.Solution solution = Regression.of(precision, count, unknowns, null)
                .withRidge(ridge, ones == 1)
                .solve(r);
        return Views.reshape(solution.x(), Shape.of(unknowns).append(targets.toArray()));
    }

    private void admit(Shape x, Shape y, long rows) {
        if (count > 0 && !(x.equals(features) && y.equals(targets))) {
            throw Kind.SHAPE.error(
                    "x and y have shapes %s and %s in one row, and %s and %s in another", features, targets, x, y);
        }
        features = x;
        targets = y;
        count += rows;
    }

    private static double root(double weight) {
        if (!Double.isFinite(weight) || weight < 0) {
            throw Kind.ARGUMENT.error("weight is %s, but must be finite and not negative", weight);
        }
        return Math.sqrt(weight);
    }
}
