package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.core.Window;
import io.sparktensor.cpu.Indexing;
import io.sparktensor.cpu.ReductionLayout;
import io.sparktensor.lapack.TileAlgebra;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Fusion;
import io.sparktensor.program.Node;
import io.sparktensor.program.Program;
import io.sparktensor.program.Reduction;
import io.sparktensor.program.Source;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The GPU back end. It admits a few calls at a time, and halves one that finds the device full, until it fits. */
public final class DeviceBackend implements Backend, TileAlgebra.Provider {
    /** Enough to copy for one task while computing for another. */
    private static final int CONCURRENT_CALLS = 4;

    private final Device device;
    private final ProgramRunner runner;
    private final Semaphore admission = new Semaphore(CONCURRENT_CALLS, true);

    public DeviceBackend(Device device) {
        this.device = device;
        this.runner = new ProgramRunner(device);
    }

    @Override
    public String name() {
        return "gpu";
    }

    @Override
    public TileAlgebra tileAlgebra() {
        return new DeviceTileAlgebra(device::tiles, this::admitted);
    }

    @Override
    public Tensor evaluate(Program program, List<Tensor> inputs, Shape shape) {
        try {
            return compute(program.dtype(), shape, () -> runner.evaluate(program, inputs, shape));
        } catch (Device.FullException full) {
            int axis = axisToSplit(shape, unused -> true, full);
            return inHalves(shape, axis, half -> evaluate(program, parts(inputs, shape, half), half.shape()));
        }
    }

    @Override
    public Tensor reduce(Program program, List<Tensor> inputs, Shape shape, Reduction reduction, int[] axes) {
        DType wide = Reduction.accumulator(program.dtype());
        Shape result = ReductionLayout.of(shape, axes).result();
        if (shape.count() == 0) {
            return Storage.copy(Views.expand(Tensor.scalar(wide, reduction.identity(wide)), result));
        }
        try {
            return compute(wide, result, () -> runner.reduce(program, inputs, shape, reduction, axes));
        } catch (Device.FullException full) {
            // Splitting a kept axis leaves the order of every sum as it is.
            int axis = axisToSplit(shape, candidate -> result.size(candidate) > 1, full);
            if (shape.count() <= 2 && result.count() == 1) {
                throw exhausted(full);
            }
            Tensor halves = inHalves(
                    shape, axis, half -> reduce(program, parts(inputs, shape, half), half.shape(), reduction, axes));
            return result.size(axis) > 1
                    ? halves
                    : reduce(Program.identity(wide), List.of(halves), halves.shape(), reduction, axes);
        }
    }

    @Override
    public Tensor gather(Tensor source, int axis, Tensor index) {
        Shape shape = index.shape();
        try {
            return compute(source.dtype(), shape, () -> pick(StagedInput.of(source, source.shape()), axis, index));
        } catch (Device.FullException full) {
            // Only splitting another axis makes the source smaller too.
            int split = axisToSplit(shape, candidate -> candidate != axis, full);
            return inHalves(
                    shape,
                    split,
                    half -> gather(half.with(axis, 0, source.shape().size(axis)).of(source), axis, half.of(index)));
        }
    }

    @Override
    public Tensor indexSelect(Tensor source, int axis, Tensor index) {
        long count = index.shape().count();
        Tensor along =
                Views.reshape(index, Shape.of().padded(source.shape().rank()).with(axis, count));
        return gather(source, axis, Views.expand(along, source.shape().with(axis, count)));
    }

    /** Works out each element's address on the device, and lets cuDF gather. */
    private Device.Value pick(StagedInput source, int axis, Tensor index) {
        Tensor view = source.view();
        Node address = Node.constant(DType.INT64, 0);
        for (int along = 0; along < view.shape().rank(); along++) {
            if (view.shape().size(along) > 1) {
                Node coordinate = along == axis ? Node.of(index) : Node.coordinate(index.shape(), along);
                address = address.plus(coordinate.times(Storage.stride(view, along)));
            }
        }
        Fusion fusion = Fusion.of(address.to(DType.INT32));
        List<Tensor> inputs = fusion.sources().stream()
                .map(input -> ((Source.Portable) input).read(Window.whole(input.shape())))
                .toList();
        try (Device.Value addresses = runner.evaluate(fusion.program(), inputs, index.shape());
                Device.Value values = device.upload(source.values())) {
            return device.call(ColumnCall.of(ColumnCall.Operation.GATHER, view.dtype()), List.of(values, addresses));
        }
    }

    private Tensor compute(DType dtype, Shape shape, Supplier<Device.Value> computation) {
        Tensor result = Storage.allocate(dtype, shape);
        if (shape.count() == 0) {
            return result;
        }
        return admitted(() -> {
            try (Device.Value value = computation.get()) {
                device.download(value, result);
                return result;
            }
        });
    }

    private <T> T admitted(Supplier<T> call) {
        admission.acquireUninterruptibly();
        try {
            return call.get();
        } finally {
            admission.release();
        }
    }

    private static int axisToSplit(Shape shape, IntPredicate preferred, Device.FullException full) {
        int[] axes = IntStream.range(0, shape.rank())
                .filter(axis -> shape.size(axis) > 1)
                .toArray();
        if (axes.length == 0) {
            throw exhausted(full);
        }
        return Arrays.stream(axes).filter(preferred).findFirst().orElse(axes[0]);
    }

    private static TensorException exhausted(Device.FullException full) {
        return Kind.LIMIT.error(
                "the GPU has no memory left for even the smallest part of a block: %s", full.getMessage());
    }

    private static Tensor inHalves(Shape shape, int axis, Function<Window, Tensor> computation) {
        long middle = shape.size(axis) / 2;
        Tensor first = computation.apply(Window.whole(shape).with(axis, 0, middle));
        Tensor second = computation.apply(Window.whole(shape).with(axis, middle, shape.size(axis) - middle));
        return Indexing.concatenate(List.of(first, second), axis);
    }

    private static List<Tensor> parts(List<Tensor> inputs, Shape shape, Window window) {
        return inputs.stream()
                .map(input -> window.of(Views.expand(input, shape)))
                .toList();
    }
}
