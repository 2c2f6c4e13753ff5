package io.sparktensor.spark.block;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.OutputStream;

/**
 * A value that writes the same bytes under Java serialization and Kryo, with no registration. A subclass needs a public
 * constructor without parameters.
 */
public abstract class Streamed implements Externalizable, KryoSerializable {
    private static final long serialVersionUID = 1;

    protected abstract void writeTo(DataOutputStream out) throws IOException;

    protected abstract void readFrom(DataInputStream in) throws IOException;

    @Override
    public final void writeExternal(ObjectOutput out) throws IOException {
        writeTo(new DataOutputStream((OutputStream) out));
    }

    @Override
    public final void readExternal(ObjectInput in) throws IOException {
        readFrom(new DataInputStream((InputStream) in));
    }

    @Override
    public final void write(Kryo kryo, Output output) {
        try {
            writeTo(new DataOutputStream(output));
        } catch (IOException e) {
            throw new KryoException(e);
        }
    }

    @Override
    public final void read(Kryo kryo, Input input) {
        try {
            readFrom(new DataInputStream(input));
        } catch (IOException e) {
            throw new KryoException(e);
        }
    }
}
