package io.sparktensor.core;

/**
 * Moves strided runs between arrays of the eight dtypes and the three types that kernels compute in. Every method takes
 * {@code count} elements, which stand {@code stride} apart in the array of the dtype and are adjacent in the other.
 */
@Internal
public final class Conversions {
    private Conversions() {}

    public static void toDoubles(DType dtype, Object array, int from, int stride, double[] out, int at, int count) {
        if (array instanceof double[] values && stride == 1) {
            System.arraycopy(values, from, out, at, count);
        } else if (array instanceof double[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = values[from + i * stride];
            }
        } else if (array instanceof float[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = values[from + i * stride];
            }
        } else {
            for (int i = 0; i < count; i++) {
                out[at + i] = (double) integer(dtype, array, from + i * stride);
            }
        }
    }

    public static void toFloats(DType dtype, Object array, int from, int stride, float[] out, int at, int count) {
        if (array instanceof float[] values && stride == 1) {
            System.arraycopy(values, from, out, at, count);
        } else if (array instanceof float[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = values[from + i * stride];
            }
        } else if (array instanceof double[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (float) values[from + i * stride];
            }
        } else {
            for (int i = 0; i < count; i++) {
                out[at + i] = (float) integer(dtype, array, from + i * stride);
            }
        }
    }

    public static void toLongs(DType dtype, Object array, int from, int stride, long[] out, int at, int count) {
        if (array instanceof long[] values && stride == 1) {
            System.arraycopy(values, from, out, at, count);
        } else if (array instanceof double[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (long) values[from + i * stride];
            }
        } else if (array instanceof float[] values) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (long) values[from + i * stride];
            }
        } else {
            for (int i = 0; i < count; i++) {
                out[at + i] = integer(dtype, array, from + i * stride);
            }
        }
    }

    /** Stores longs in adjacent elements of an integer or bool array, keeping their low bits. */
    public static void fromLongs(long[] values, int from, Object array, int at, int count) {
        if (array instanceof byte[] out) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (byte) values[from + i];
            }
        } else if (array instanceof short[] out) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (short) values[from + i];
            }
        } else if (array instanceof int[] out) {
            for (int i = 0; i < count; i++) {
                out[at + i] = (int) values[from + i];
            }
        } else {
            System.arraycopy(values, from, array, at, count);
        }
    }

    private static long integer(DType dtype, Object array, int index) {
        if (array instanceof byte[] values) {
            return dtype == DType.UINT8 ? values[index] & 0xFF : values[index];
        }
        if (array instanceof long[] values) {
            return values[index];
        }
        return array instanceof int[] values ? values[index] : ((short[]) array)[index];
    }
}
