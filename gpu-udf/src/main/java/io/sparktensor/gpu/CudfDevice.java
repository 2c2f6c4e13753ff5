package io.sparktensor.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.PinnedMemoryPool;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.RmmAllocationMode;
import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.gpu.plan.ColumnCall;
import io.sparktensor.gpu.plan.Device;
import io.sparktensor.gpu.plan.TileDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A GPU, through cuDF's memory, transfers and default stream. */
final class CudfDevice implements Device {
    private static final long MEBIBYTE = 1 << 20;
    private static final long LARGEST_POOL = 8192 * MEBIBYTE;
    private static final long PINNED_POOL = 128 * MEBIBYTE;
    private static final long STAGING_BYTES = 16 * MEBIBYTE;

    /** A {@code ColumnVector} or a cuDF {@code Scalar}. */
    private record Held(Object value, Runnable release) implements Value {
        @Override
        public void close() {
            release.run();
        }
    }

    /** One piece of a transfer, through a buffer that is pinned if the pool has room. */
    private interface Piece {
        void move(HostMemoryBuffer staging, ByteBuffer bytes, int first, int count);
    }

    private final Optional<String> whyNoKernels;

    private CudfDevice(Optional<String> whyNoKernels) {
        this.whyNoKernels = whyNoKernels;
    }

    /** Sets up memory, unless the spark-rapids plugin has; it is never shut down. */
    static Device start(int address, Optional<String> whyNoKernels) {
        if (!Rmm.isInitialized()) {
            if (address >= 0) {
                Cuda.setDevice(address);
            }
            long pool = Math.min(LARGEST_POOL, Cuda.memGetInfo().free / 2 / MEBIBYTE * MEBIBYTE);
            Rmm.initialize(RmmAllocationMode.CUDA_ASYNC, null, pool);
            if (!PinnedMemoryPool.isInitialized()) {
                PinnedMemoryPool.initialize(PINNED_POOL, Cuda.getDevice());
            }
        }
        return new CudfDevice(whyNoKernels);
    }

    static String describe() {
        return String.format(
                Locale.ROOT,
                "device %d, compute capability %d.%d, %d MiB, %s",
                Cuda.getDevice(),
                Cuda.getComputeCapabilityMajor(),
                Cuda.getComputeCapabilityMinor(),
                Cuda.memGetInfo().total / MEBIBYTE,
                findWhyNoKernels().map(reason -> "cuDF only, because " + reason).orElse("cuDF and NVRTC"));
    }

    static Optional<String> findWhyNoKernels() {
        try {
            Nvrtc.load();
            return Optional.empty();
        } catch (LinkageError missing) {
            return Optional.of("CUDA 13's libnvrtc or its binding org.bytedeco:cuda does not load: " + missing);
        }
    }

    @Override
    public Value allocate(DType dtype, int rows) {
        return allocating(() -> {
            DeviceMemoryBuffer data = DeviceMemoryBuffer.allocate((long) rows * dtype.byteSize());
            return new ColumnVector(CudfCalls.type(dtype), rows, Optional.of(0L), data, null, null);
        });
    }

    @Override
    public Value upload(Tensor values) {
        DType dtype = values.dtype();
        long size = dtype.byteSize();
        Value column = allocate(dtype, (int) values.shape().count());
        try {
            inPieces(values, (staging, bytes, first, count) -> {
                Storage.write(dtype, Storage.array(values), Storage.offset(values) + first, count, bytes);
                column(column).getData().copyFromHostBuffer(first * size, staging, 0, count * size);
            });
            return column;
        } catch (RuntimeException failure) {
            column.close();
            throw failure;
        }
    }

    @Override
    public void download(Value column, Tensor target) {
        ColumnVector vector = column(column);
        DType dtype = target.dtype();
        // What lies under a null is undefined, and no call here may make one.
        if (vector.getNullCount() != 0
                || vector.getRowCount() != target.shape().count()
                || !vector.getType().equals(CudfCalls.type(dtype))) {
            throw new IllegalStateException("cuDF gave " + vector + " for " + dtype + " " + target.shape());
        }
        long size = dtype.byteSize();
        inPieces(target, (staging, bytes, first, count) -> {
            staging.copyFromMemoryBuffer(0, vector.getData(), first * size, count * size, Cuda.DEFAULT_STREAM);
            Storage.read(dtype, bytes, Storage.array(target), first, count);
        });
    }

    @Override
    public Value call(ColumnCall call, List<Value> operands) {
        return allocating(() -> CudfCalls.run(
                call, operands.stream().map(operand -> ((Held) operand).value()).toList()));
    }

    @Override
    public TileDevice tiles() {
        return Cublas.open();
    }

    @Override
    public Optional<String> whyNoKernels() {
        return whyNoKernels;
    }

    @Override
    public void launch(String source, int threads, List<Value> columns, long[] numbers) {
        // The driver's functions need the context that any call of cuDF makes current on this thread.
        Cuda.freeZero();
        int capability = 10 * Cuda.getComputeCapabilityMajor() + Cuda.getComputeCapabilityMinor();
        LongStream addresses =
                columns.stream().mapToLong(column -> column(column).getData().getAddress());
        long[] arguments = LongStream.concat(addresses, Arrays.stream(numbers)).toArray();
        CudaKernels.launch(source, capability, threads, arguments, Cuda.DEFAULT_STREAM.getStream());
    }

    private static void inPieces(Tensor tensor, Piece piece) {
        int total = (int) tensor.shape().count();
        int size = tensor.dtype().byteSize();
        int capacity = (int) Math.min(total, STAGING_BYTES / size);
        try (HostMemoryBuffer staging = HostMemoryBuffer.allocate((long) capacity * size, true)) {
            for (int first = 0, count; first < total; first += count) {
                count = Math.min(capacity, total - first);
                piece.move(staging, staging.asByteBuffer().order(ByteOrder.nativeOrder()), first, count);
            }
        }
    }

    private static Value allocating(Supplier<Object> call) {
        try {
            Object value = call.get();
            return new Held(
                    value,
                    value instanceof ColumnVector column ? column::close : ((ai.rapids.cudf.Scalar) value)::close);
        } catch (OutOfMemoryError full) {
            throw new FullException(String.valueOf(full.getMessage()));
        }
    }

    private static ColumnVector column(Value value) {
        return (ColumnVector) ((Held) value).value();
    }
}
