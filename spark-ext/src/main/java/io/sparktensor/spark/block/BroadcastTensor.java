package io.sparktensor.spark.block;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.program.Source;
import io.sparktensor.spark.runtime.Sessions;
import java.util.ArrayList;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;

/** A local tensor as one broadcast for each block, so that an executor fetches only the blocks that its tasks read. */
public final class BroadcastTensor implements Source.Portable {
    private static final long serialVersionUID = 1;

    /** Up to this size a tensor rides in the closure of its tasks. */
    private static final int INLINE_BYTES = 32 << 10;

    private final DType dtype;
    private final Grid grid;
    private final ArrayList<Broadcast<Block>> blocks = new ArrayList<>();

    private BroadcastTensor(JavaSparkContext context, Tensor tensor) {
        dtype = tensor.dtype();
        grid = Blocking.standard(tensor.shape());
        for (int block = 0; block < grid.blockCount(); block++) {
            blocks.add(context.broadcast(
                    new Block(block, Storage.dense(grid.window(block).of(tensor)))));
        }
    }

    /** Returns a source with the same elements that is cheap to put in a closure. */
    public static Source.Portable shipped(SparkSession spark, Source.Portable source) {
        if (source instanceof Source.Local local
                && local.shape().count() * local.dtype().byteSize() > INLINE_BYTES) {
            return new BroadcastTensor(Sessions.context(spark), local.tensor());
        }
        return source;
    }

    @Override
    public DType dtype() {
        return dtype;
    }

    @Override
    public Shape shape() {
        return grid.shape();
    }

    @Override
    public Tensor read(Window window) {
        Assembly assembly = new Assembly(dtype, window);
        for (int block : grid.overlapping(window)) {
            assembly.add(grid.window(block), blocks.get(block).value().tensor());
        }
        return assembly.tensor();
    }
}
