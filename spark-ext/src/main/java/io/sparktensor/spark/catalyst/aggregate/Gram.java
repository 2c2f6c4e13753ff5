package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.linalg.Products;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code X'X} of the rows, or their covariance, for which each panel is centred before it is multiplied. */
final class Gram implements Accumulator {
    private final @Nullable Double correction;
    private final Panels panels = new Panels(this::absorb);
    private final Centre centre = new Centre();
    private double[] products = {};

    /** With a correction the result is the covariance. */
    Gram(@Nullable Double correction) {
        this.correction = correction;
    }

    @Override
    public void add(@Nullable Object[] arguments) {
        panels.add((Tensor) Objects.requireNonNull(arguments[0]));
    }

    @Override
    public List<Tensor> state() {
        panels.flush();
        return panels.width() < 0 ? List.of() : centre.state(square(products()));
    }

    @Override
    public void merge(List<Tensor> state) {
        panels.requireWidth(state.get(0).shape().size(0));
        addProducts(state.get(0));
        if (States.count(state.get(1)) > 0) {
            widen(centre.merge(state));
        }
    }

    @Override
    public @Nullable Tensor result() {
        panels.flush();
        double divisor = correction == null ? 1 : centre.freedom(correction);
        return panels.width() < 0
                ? null
                : square(Arrays.stream(products()).map(sum -> sum / divisor).toArray());
    }

    private void absorb(Tensor panel) {
        if (correction != null) {
            widen(centreRows((double[]) Storage.array(panel), panel.shape().intSize(0), panels.width()));
        }
        addProducts(Products.matmul(Views.permute(panel, 1, 0), panel));
    }

    private Centre.Gap centreRows(double[] values, int rows, int width) {
        double[] origin = Arrays.copyOf(values, width);
        double[] offset = new double[width];
        for (int start = 0; start < rows * width; start += width) {
            for (int column = 0; column < width; column++) {
                values[start + column] -= origin[column];
                offset[column] += values[start + column];
            }
        }
        Arrays.setAll(offset, column -> offset[column] / rows);
        for (int start = 0; start < rows * width; start += width) {
            for (int column = 0; column < width; column++) {
                values[start + column] -= offset[column];
            }
        }
        return centre.merge(rows, origin, offset);
    }

    private void widen(Centre.Gap gap) {
        double[] distance = gap.distance();
        double[] sums = products();
        for (int row = 0; row < distance.length && gap.weight() > 0; row++) {
            for (int column = 0; column < distance.length; column++) {
                // In this order the result is symmetric to the last bit.
                sums[row * distance.length + column] += gap.weight() * (distance[row] * distance[column]);
            }
        }
    }

    private void addProducts(Tensor matrix) {
        double[] more = (double[]) Storage.array(Storage.dense(matrix));
        double[] sums = products();
        for (int i = 0; i < sums.length; i++) {
            sums[i] += more[i];
        }
    }

    private double[] products() {
        if (products.length == 0) {
            products = new double[panels.width() * panels.width()];
        }
        return products;
    }

    private Tensor square(double[] values) {
        return Tensor.of(values, panels.width(), panels.width());
    }
}
