package io.sparktensor.spark.block;

import io.sparktensor.arrow.TensorStream;
import io.sparktensor.core.Tensor;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * Tensors on their way through an {@link Exchange}, each as an Arrow record batch. Also the element of an RDD that holds
 * several tensors for each block.
 */
public final class Parcel extends Streamed {
    private static final long serialVersionUID = 1;

    private int target;
    private long sender;
    private Tensor[] tensors;

    /**
     * Makes a parcel.
     *
     * @param target a block of the placement that the exchange delivers to
     * @param sender any number that orders and tells apart the parcels for one target
     */
    public Parcel(int target, long sender, Tensor... tensors) {
        this.target = target;
        this.sender = sender;
        this.tensors = tensors;
    }

    public Parcel(int target, long sender, List<Tensor> tensors) {
        this(target, sender, tensors.toArray(Tensor[]::new));
    }

    /** For deserialization only. */
    public Parcel() {
        this(0, 0);
    }

    public int target() {
        return target;
    }

    public long sender() {
        return sender;
    }

    public Tensor tensor(int position) {
        return tensors[position];
    }

    public List<Tensor> tensors() {
        return List.of(tensors);
    }

    @Override
    protected void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(target);
        out.writeLong(sender);
        out.writeInt(tensors.length);
        for (Tensor tensor : tensors) {
            TensorStream.write(tensor, out);
        }
    }

    @Override
    protected void readFrom(DataInputStream in) throws IOException {
        target = in.readInt();
        sender = in.readLong();
        tensors = new Tensor[in.readInt()];
        for (int i = 0; i < tensors.length; i++) {
            tensors[i] = TensorStream.read(in);
        }
    }
}
