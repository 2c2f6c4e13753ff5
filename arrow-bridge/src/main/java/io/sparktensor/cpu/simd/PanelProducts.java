package io.sparktensor.cpu.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.sparktensor.cpu.PanelProduct;
import java.lang.management.ManagementFactory;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** Five rows times two vectors of columns. With six rows the JIT runs out of AVX2's registers, which halves the speed. */
final class PanelProducts {
    /** Without the instruction, Java computes a fused multiply-add with {@code BigDecimal}. */
    static final boolean HAS_FMA =
            Boolean.parseBoolean(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption("UseFMA")
                    .getValue());

    private PanelProducts() {}

    static final class OfFloats implements PanelProduct {
        private static final VectorSpecies<Float> SPECIES = FloatKernels.SPECIES;
        private static final int LANES = SPECIES.length();

        @Override
        public int width() {
            return 2 * LANES;
        }

        @Override
        public void add(Object rows, int[] starts, int terms, Object panel, Object sums, int at, int stride) {
            float[] a = (float[]) rows;
            float[] b = (float[]) panel;
            int start0 = starts[0];
            int start1 = starts[1];
            int start2 = starts[2];
            int start3 = starts[3];
            int start4 = starts[4];
            FloatVector zero = FloatVector.zero(SPECIES);
            FloatVector left0 = zero, left1 = zero, left2 = zero, left3 = zero, left4 = zero;
            FloatVector right0 = zero, right1 = zero, right2 = zero, right3 = zero, right4 = zero;
            for (int k = 0; k < terms; k++) {
                FloatVector left = FloatVector.fromArray(SPECIES, b, 2 * LANES * k);
                FloatVector right = FloatVector.fromArray(SPECIES, b, 2 * LANES * k + LANES);
                FloatVector factor = FloatVector.broadcast(SPECIES, a[start0 + k]);
                left0 = factor.fma(left, left0);
                right0 = factor.fma(right, right0);
                factor = FloatVector.broadcast(SPECIES, a[start1 + k]);
                left1 = factor.fma(left, left1);
                right1 = factor.fma(right, right1);
                factor = FloatVector.broadcast(SPECIES, a[start2 + k]);
                left2 = factor.fma(left, left2);
                right2 = factor.fma(right, right2);
                factor = FloatVector.broadcast(SPECIES, a[start3 + k]);
                left3 = factor.fma(left, left3);
                right3 = factor.fma(right, right3);
                factor = FloatVector.broadcast(SPECIES, a[start4 + k]);
                left4 = factor.fma(left, left4);
                right4 = factor.fma(right, right4);
            }
            float[] c = (float[]) sums;
            left0.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
            right0.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
            left1.add(FloatVector.fromArray(SPECIES, c, at + stride)).intoArray(c, at + stride);
            right1.add(FloatVector.fromArray(SPECIES, c, at + stride + LANES)).intoArray(c, at + stride + LANES);
            left2.add(FloatVector.fromArray(SPECIES, c, at + 2 * stride)).intoArray(c, at + 2 * stride);
            right2.add(FloatVector.fromArray(SPECIES, c, at + 2 * stride + LANES))
                    .intoArray(c, at + 2 * stride + LANES);
            left3.add(FloatVector.fromArray(SPECIES, c, at + 3 * stride)).intoArray(c, at + 3 * stride);
            right3.add(FloatVector.fromArray(SPECIES, c, at + 3 * stride + LANES))
                    .intoArray(c, at + 3 * stride + LANES);
            left4.add(FloatVector.fromArray(SPECIES, c, at + 4 * stride)).intoArray(c, at + 4 * stride);
            right4.add(FloatVector.fromArray(SPECIES, c, at + 4 * stride + LANES))
                    .intoArray(c, at + 4 * stride + LANES);
        }
    }

    static final class OfDoubles implements PanelProduct {
        private static final VectorSpecies<Double> SPECIES = DoubleKernels.SPECIES;
        private static final int LANES = SPECIES.length();

        @Override
        public int width() {
            return 2 * LANES;
        }

        @Override
        public void add(Object rows, int[] starts, int terms, Object panel, Object sums, int at, int stride) {
            double[] a = (double[]) rows;
            double[] b = (double[]) panel;
            int start0 = starts[0];
            int start1 = starts[1];
            int start2 = starts[2];
            int start3 = starts[3];
            int start4 = starts[4];
            DoubleVector zero = DoubleVector.zero(SPECIES);
            DoubleVector left0 = zero, left1 = zero, left2 = zero, left3 = zero, left4 = zero;
            DoubleVector right0 = zero, right1 = zero, right2 = zero, right3 = zero, right4 = zero;
            for (int k = 0; k < terms; k++) {
                DoubleVector left = DoubleVector.fromArray(SPECIES, b, 2 * LANES * k);
                DoubleVector right = DoubleVector.fromArray(SPECIES, b, 2 * LANES * k + LANES);
                DoubleVector factor = DoubleVector.broadcast(SPECIES, a[start0 + k]);
                left0 = factor.fma(left, left0);
                right0 = factor.fma(right, right0);
                factor = DoubleVector.broadcast(SPECIES, a[start1 + k]);
                left1 = factor.fma(left, left1);
                right1 = factor.fma(right, right1);
                factor = DoubleVector.broadcast(SPECIES, a[start2 + k]);
                left2 = factor.fma(left, left2);
                right2 = factor.fma(right, right2);
                factor = DoubleVector.broadcast(SPECIES, a[start3 + k]);
                left3 = factor.fma(left, left3);
                right3 = factor.fma(right, right3);
                factor = DoubleVector.broadcast(SPECIES, a[start4 + k]);
                left4 = factor.fma(left, left4);
                right4 = factor.fma(right, right4);
            }
            double[] c = (double[]) sums;
            left0.add(DoubleVector.fromArray(SPECIES, c, at)).intoArray(c, at);
            right0.add(DoubleVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
            left1.add(DoubleVector.fromArray(SPECIES, c, at + stride)).intoArray(c, at + stride);
            right1.add(DoubleVector.fromArray(SPECIES, c, at + stride + LANES)).intoArray(c, at + stride + LANES);
            left2.add(DoubleVector.fromArray(SPECIES, c, at + 2 * stride)).intoArray(c, at + 2 * stride);
            right2.add(DoubleVector.fromArray(SPECIES, c, at + 2 * stride + LANES))
                    .intoArray(c, at + 2 * stride + LANES);
            left3.add(DoubleVector.fromArray(SPECIES, c, at + 3 * stride)).intoArray(c, at + 3 * stride);
            right3.add(DoubleVector.fromArray(SPECIES, c, at + 3 * stride + LANES))
                    .intoArray(c, at + 3 * stride + LANES);
            left4.add(DoubleVector.fromArray(SPECIES, c, at + 4 * stride)).intoArray(c, at + 4 * stride);
            right4.add(DoubleVector.fromArray(SPECIES, c, at + 4 * stride + LANES))
                    .intoArray(c, at + 4 * stride + LANES);
        }
    }
}
