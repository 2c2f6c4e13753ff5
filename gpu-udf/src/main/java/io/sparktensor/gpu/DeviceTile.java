package io.sparktensor.gpu;

import ai.rapids.cudf.DeviceMemoryBuffer;
import io.sparktensor.core.DType;
import io.sparktensor.gpu.plan.TileDevice;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;

/** A matrix in cuDF's memory pool, as the bindings of cuBLAS and cuSOLVER want it. */
record DeviceTile(DType dtype, int rows, int columns, DeviceMemoryBuffer memory) implements TileDevice.Tile {
    /** Memory that JavaCPP does not own. */
    private static final class Address extends Pointer {
        Address(long value) {
            address = value;
        }
    }

    static DeviceTile allocate(DType dtype, int rows, int columns) {
        long bytes = Math.max(1, (long) rows * columns * dtype.byteSize());
        return new DeviceTile(dtype, rows, columns, DeviceMemoryBuffer.allocate(bytes));
    }

    static DeviceTile of(TileDevice.Tile tile) {
        return (DeviceTile) tile;
    }

    boolean isSingle() {
        return dtype == DType.FLOAT32;
    }

    Pointer pointer() {
        return new Address(memory.getAddress());
    }

    FloatPointer floats() {
        return new FloatPointer(pointer());
    }

    DoublePointer doubles() {
        return new DoublePointer(pointer());
    }

    @Override
    public void close() {
        memory.close();
    }
}
