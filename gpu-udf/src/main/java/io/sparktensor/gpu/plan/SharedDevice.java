package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.local.GpuOptions;
import io.sparktensor.local.Metric;
import io.sparktensor.ops.Value;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A device as the tasks of an executor share it: a few at a time, with one cache of uploads, and with counted traffic. */
final class SharedDevice implements Device {
    final DeviceCache cache;

    private final Device device;
    private final GpuOptions options;
    private final Semaphore admission;
    private final AtomicLong allocations = new AtomicLong();
    private volatile boolean alone;

    SharedDevice(Device device, GpuOptions options) {
        this.device = device;
        this.options = options;
        this.admission = new Semaphore(options.concurrentTasks(), true);
        this.cache = new DeviceCache(device.poolBytes() / 100 * options.cachePercent());
    }

    /**
     * Runs work that finds the device full once more, alone and with an empty cache. Whether it fails then, and is split,
     * depends on the pool's size and not on what other tasks were doing.
     */
    <T> T admitted(Supplier<T> work) {
        try {
            return holding(1, work);
        } catch (FullException full) {
            Metric.OUT_OF_MEMORY.add(1);
            return holding(options.concurrentTasks(), () -> runAlone(work));
        }
    }

    private <T> T holding(int permits, Supplier<T> work) {
        admission.acquireUninterruptibly(permits);
        try {
            return work.get();
        } catch (RuntimeException | OutOfMemoryError failure) {
            device.diagnose(failure);
            throw failure;
        } finally {
            admission.release(permits);
        }
    }

    private <T> T runAlone(Supplier<T> work) {
        cache.clear();
        alone = true;
        try {
            return work.get();
        } finally {
            alone = false;
        }
    }

    @Override
    public Value upload(Tensor values) {
        Value cached = cache.find(values);
        if (cached != null) {
            Metric.CACHE_HITS.add(1);
            return cached;
        }
        injectFailure();
        Value copy = device.upload(values);
        Metric.BYTES_TO_DEVICE.add(bytes(values));
        return alone ? copy : cache.offer(values, copy);
    }

    @Override
    public void download(Value column, Tensor target) {
        device.download(column, target);
        Metric.BYTES_TO_HOST.add(bytes(target));
    }

    @Override
    public Value allocate(DType dtype, int rows) {
        injectFailure();
        return device.allocate(dtype, rows);
    }

    @Override
    public Value call(ColumnCall call, List<Value> operands) {
        injectFailure();
        return device.call(call, operands);
    }

    @Override
    public TileDevice tiles() {
        return device.tiles();
    }

    @Override
    public long poolBytes() {
        return device.poolBytes();
    }

    @Override
    public Optional<String> whyNoKernels() {
        return device.whyNoKernels();
    }

    @Override
    public void launch(String source, int threads, List<Value> columns, long[] numbers) {
        device.launch(source, threads, columns, numbers);
    }

    private void injectFailure() {
        if (options.failEvery() > 0 && !alone && allocations.incrementAndGet() % options.failEvery() == 0) {
            throw new FullException("spark.tensor.gpu.failEvery is set");
        }
    }

    private static long bytes(Tensor tensor) {
        return tensor.shape().count() * tensor.dtype().byteSize();
    }
}
