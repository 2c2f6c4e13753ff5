package io.sparktensor.cpu;

/** The panel products without vectors. They round each product, which a fused multiply-add does not. */
final class ScalarPanelProducts {
    private static final int WIDTH = 4;

    private ScalarPanelProducts() {}

    static final class OfFloats implements PanelProduct {
        @Override
        public int width() {
            return WIDTH;
        }

        @Override
        public void add(Object rows, int[] starts, int terms, Object panel, Object sums, int at, int stride) {
            float[] a = (float[]) rows;
            float[] b = (float[]) panel;
            float[] c = (float[]) sums;
            for (int row = 0; row < ROWS; row++) {
                float first = 0, second = 0, third = 0, fourth = 0;
                for (int k = 0; k < terms; k++) {
                    float factor = a[starts[row] + k];
                    first += factor * b[WIDTH * k];
                    second += factor * b[WIDTH * k + 1];
                    third += factor * b[WIDTH * k + 2];
                    fourth += factor * b[WIDTH * k + 3];
                }
                int place = at + row * stride;
                c[place] += first;
                c[place + 1] += second;
                c[place + 2] += third;
                c[place + 3] += fourth;
            }
        }
    }

    static final class OfDoubles implements PanelProduct {
        @Override
        public int width() {
            return WIDTH;
        }

        @Override
        public void add(Object rows, int[] starts, int terms, Object panel, Object sums, int at, int stride) {
            double[] a = (double[]) rows;
            double[] b = (double[]) panel;
            double[] c = (double[]) sums;
            for (int row = 0; row < ROWS; row++) {
                double first = 0, second = 0, third = 0, fourth = 0;
                for (int k = 0; k < terms; k++) {
                    double factor = a[starts[row] + k];
                    first += factor * b[WIDTH * k];
                    second += factor * b[WIDTH * k + 1];
                    third += factor * b[WIDTH * k + 2];
                    fourth += factor * b[WIDTH * k + 3];
                }
                int place = at + row * stride;
                c[place] += first;
                c[place + 1] += second;
                c[place + 2] += third;
                c[place + 3] += fourth;
            }
        }
    }
}
