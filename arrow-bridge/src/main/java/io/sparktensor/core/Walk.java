package io.sparktensor.core;

import java.util.Arrays;

/**
 * The row-major traversal of one or more tensors of the same shape, with every pair of axes merged that is contiguous
 * in all of them. It has at least one axis; a <em>run</em> is one pass along the last.
 */
public final class Walk {
    private final int[] sizes;
    private final int[][] strides;
    private final int[] offsets;
    private final int rank;

    public Walk(Tensor... tensors) {
        Shape shape = tensors[0].shape();
        sizes = new int[Math.max(1, shape.rank())];
        strides = new int[tensors.length][sizes.length];
        offsets = new int[tensors.length];
        sizes[0] = 1;
        int last = 0;
        for (int axis = 0; axis < shape.rank(); axis++) {
            int size = shape.intSize(axis);
            if (size == 1) {
                continue;
            }
            if (sizes[last] == 1 || continues(tensors, last, axis)) {
                sizes[last] *= size;
            } else {
                sizes[++last] = size;
            }
            for (int i = 0; i < tensors.length; i++) {
                strides[i][last] = tensors[i].strides[axis];
            }
        }
        rank = last + 1;
        Arrays.setAll(offsets, i -> tensors[i].offset);
    }

    private boolean continues(Tensor[] tensors, int merged, int axis) {
        for (int i = 0; i < tensors.length; i++) {
            if (strides[i][merged]
                    != tensors[i].strides[axis] * tensors[i].shape().size(axis)) {
                return false;
            }
        }
        return true;
    }

    public int rank() {
        return rank;
    }

    public int size(int axis) {
        return sizes[axis];
    }

    public int stride(int tensor, int axis) {
        return strides[tensor][axis];
    }

    public int runLength() {
        return sizes[rank - 1];
    }

    public int runStride(int tensor) {
        return strides[tensor][rank - 1];
    }

    /** Returns where a run starts in the array of one of the tensors. */
    public int runStart(int tensor, int run) {
        int[] steps = strides[tensor];
        int address = offsets[tensor];
        int rest = run;
        for (int axis = rank - 2; axis > 0; axis--) {
            address += rest % sizes[axis] * steps[axis];
            rest /= sizes[axis];
        }
        return address + rest * steps[0];
    }
}
