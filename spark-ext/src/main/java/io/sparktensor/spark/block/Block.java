package io.sparktensor.spark.block;

import io.sparktensor.arrow.TensorStream;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * One block of a grid. It rests as a heap array, which Spark's memory accounting sees, and travels as an Arrow record
 * batch. Its tensor may have any strides, and nobody may write to it.
 */
public final class Block extends Streamed {
    private static final long serialVersionUID = 1;
    private static final Tensor UNREAD = Tensor.zeros(DType.BOOL, 0);

    private int index;
    private Tensor tensor;

    public Block(int index, Tensor tensor) {
        this.index = index;
        this.tensor = tensor;
    }

    /** For deserialization only. */
    public Block() {
        this(0, UNREAD);
    }

    public int index() {
        return index;
    }

    public Tensor tensor() {
        return tensor;
    }

    @Override
    protected void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(index);
        TensorStream.write(tensor, out);
    }

    @Override
    protected void readFrom(DataInputStream in) throws IOException {
        index = in.readInt();
        tensor = TensorStream.read(in);
    }
}
