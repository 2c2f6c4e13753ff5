package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The eigenvectors of {@code diag(d) + rho z z'}, for a unit z and a rho that is not negative, in O(n) numbers.
 *
 * <p>A negligible element of z leaves its d an eigenvalue, and a rotation makes one such element of two whose d are close.
 * The other eigenvalues are the roots of a {@link SecularEquation}, with the vectors {@code z / (d - root)}. As Gu and
 * Eisenstat showed, those are orthogonal if z is replaced by the one for which the computed roots are exact.
 */
final class RankOneUpdate implements Serializable {
    private static final long serialVersionUID = 1;
    private static final double DEFLATION = 4 * Math.ulp(1.0);
    private static final int STRIP = 256;

    private record Rotation(int first, int second, double cosine, double sine) implements Serializable {}

    private final List<Rotation> rotations = new ArrayList<>();

    /** The positions that did not deflate, in the order of their poles. Each gets the root above its pole. */
    private final int[] kept;

    private final double[] poles;
    private final SecularEquation.Root[] roots;
    private final double[] weights;
    private final double[] scales;

    /** Overwrites d with the eigenvalues, and destroys z. */
    RankOneUpdate(double[] d, double[] z, double rho) {
        kept = deflate(d, z, rho);
        poles = IntStream.of(kept).mapToDouble(i -> d[i]).toArray();
        SecularEquation equation = new SecularEquation(
                poles, IntStream.of(kept).mapToDouble(i -> rho * z[i] * z[i]).toArray());
        roots = IntStream.range(0, kept.length).mapToObj(equation::root).toArray(SecularEquation.Root[]::new);
        weights = exactWeights();
        Arrays.setAll(weights, i -> Math.copySign(weights[i], z[kept[i]]));
        scales = new double[kept.length];
        for (int j = 0; j < kept.length; j++) {
            double squares = 0;
            for (int i = 0; i < kept.length; i++) {
                double component = unscaled(i, j);
                squares += component * component;
            }
            scales[j] = 1 / Math.sqrt(squares);
            d[kept[j]] = roots[j].pole() + roots[j].offset();
        }
    }

    /** Overwrites a row with its product with the eigenvectors, and returns it. */
    double[] timesVectors(double[] row) {
        for (Rotation rotation : rotations) {
            double first = row[rotation.first];
            row[rotation.first] = rotation.cosine * first + rotation.sine * row[rotation.second];
            row[rotation.second] = rotation.cosine * row[rotation.second] - rotation.sine * first;
        }
        double[] given = IntStream.of(kept).mapToDouble(i -> row[i]).toArray();
        for (int j = 0; j < kept.length; j++) {
            double sum = 0;
            for (int i = 0; i < kept.length; i++) {
                sum += given[i] * unscaled(i, j);
            }
            row[kept[j]] = sum * scales[j];
        }
        return row;
    }

    /** Overwrites X with the eigenvectors times X. Rows of X that are not {@code filled} are zero. */
    void multiply(Matrix x, IntPredicate filled) {
        int[] used = IntStream.range(0, kept.length)
                .filter(j -> filled.test(kept[j]))
                .toArray();
        try (Workspace workspace = x.workspace().nested()) {
            Matrix given = workspace.spacedRowMajor(used.length, x.columns());
            for (int j = 0; j < used.length; j++) {
                given.rows(j, 1).load(x.rows(kept[used[j]], 1));
            }
            int height = Math.min(STRIP, kept.length);
            Matrix vectors = workspace.spacedRowMajor(height, used.length);
            Matrix product = workspace.spacedRowMajor(height, x.columns());
            for (int top = 0; top < kept.length && used.length > 0; top += height) {
                int count = Math.min(height, kept.length - top);
                for (int i = 0; i < count; i++) {
                    vectors.rows(i, 1).load(components(top + i, used));
                }
                Blas.gemm(1, vectors.rows(0, count), given, 0, product.rows(0, count));
                for (int i = 0; i < count; i++) {
                    x.rows(kept[top + i], 1).load(product.rows(i, 1));
                }
            }
        }
        for (int last = rotations.size() - 1; last >= 0; last--) {
            Rotation rotation = rotations.get(last);
            for (int column = 0; column < x.columns(); column++) {
                double first = x.get(rotation.first, column);
                double second = x.get(rotation.second, column);
                x.set(rotation.first, column, rotation.cosine * first - rotation.sine * second);
                x.set(rotation.second, column, rotation.sine * first + rotation.cosine * second);
            }
        }
    }

    private Tensor components(int i, int[] vectors) {
        double[] row = new double[vectors.length];
        for (int j = 0; j < row.length; j++) {
            row[j] = unscaled(i, vectors[j]) * scales[vectors[j]];
        }
        return Tensor.of(row, 1, row.length);
    }

    private double unscaled(int i, int j) {
        return weights[i] / roots[j].below(poles[i]);
    }

    private int[] deflate(double[] d, double[] z, double rho) {
        double tolerance = DEFLATION
                * DoubleStream.concat(Arrays.stream(d), Arrays.stream(z))
                        .map(Math::abs)
                        .reduce(0, Math::max);
        int[] left = new int[d.length];
        int count = 0;
        for (int j : Order.ascending(d)) {
            if (rho * Math.abs(z[j]) > tolerance) {
                count -= count > 0 && rotateAway(left[count - 1], j, d, z, tolerance) ? 1 : 0;
                left[count++] = j;
            }
        }
        return Arrays.copyOf(left, count);
    }

    /** Rotates {@code z[i]} into {@code z[j]}, if what that puts off the diagonal is negligible. */
    private boolean rotateAway(int i, int j, double[] d, double[] z, double tolerance) {
        double length = Math.hypot(z[i], z[j]);
        double cosine = z[j] / length;
        double sine = -z[i] / length;
        double gap = d[j] - d[i];
        if (Math.abs(gap * cosine * sine) > tolerance) {
            return false;
        }
        rotations.add(new Rotation(i, j, cosine, sine));
        z[j] = length;
        d[i] += gap * sine * sine;
        d[j] -= gap * sine * sine;
        return true;
    }

    /** Löwner's formula, with each root paired with a pole so that the product stays in range. */
    private double[] exactWeights() {
        double[] exact = new double[poles.length];
        for (int i = 0; i < poles.length; i++) {
            double product = -roots[i].below(poles[i]);
            for (int j = 0; j < poles.length; j++) {
                product *= j == i ? 1 : roots[j].below(poles[i]) / (poles[i] - poles[j]);
            }
            exact[i] = Math.sqrt(product);
        }
        return exact;
    }
}
