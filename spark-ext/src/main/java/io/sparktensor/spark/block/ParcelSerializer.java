package io.sparktensor.spark.block;

import io.sparktensor.spark.runtime.Failure;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.util.ByteBufferInputStream;
import scala.reflect.ClassTag;

/**
 * The format of an exchange's shuffle files, whatever serializer the application has chosen: partition numbers, parcels
 * and failures, each behind a tag. Java serialization would keep the last hundred parcels of every stream alive.
 * A parcel ends in a checksum, since Spark finds damage only through a decompressor, and shuffles may have none.
 */
final class ParcelSerializer extends Serializer implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int PARTITION = 0;
    private static final int PARCEL = 1;
    private static final int FAILURE = 2;

    @Override
    public SerializerInstance newInstance() {
        return new Instance();
    }

    /** Lets Spark sort and spill parcels as bytes, whose size it knows exactly. */
    @Override
    public boolean supportsRelocationOfSerializedObjects() {
        return true;
    }

    /** Spark tells a failed fetch, and the end of a stream, by an IOException that its Scala methods do not declare. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <E extends Exception> RuntimeException undeclared(IOException e) throws E {
        throw (E) e;
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // Spark's signatures
    private static final class Instance extends SerializerInstance {
        @Override
        public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            serializeStream(bytes).writeObject(value, tag).close();
            return ByteBuffer.wrap(bytes.toByteArray());
        }

        @Override
        public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
            return deserializeStream(new ByteBufferInputStream(bytes)).readObject(tag);
        }

        @Override
        public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
            return deserialize(bytes, tag);
        }

        @Override
        public SerializationStream serializeStream(OutputStream out) {
            return new Writer(new DataOutputStream(new BufferedOutputStream(out)));
        }

        @Override
        public DeserializationStream deserializeStream(InputStream in) {
            return new Reader(new DataInputStream(new BufferedInputStream(in)));
        }
    }

    private static final class Writer extends SerializationStream {
        private final DataOutputStream out;

        Writer(DataOutputStream out) {
            this.out = out;
        }

        @Override
        public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
            try {
                if (value instanceof Parcel parcel) {
                    out.write(PARCEL);
                    CheckedOutputStream checked = new CheckedOutputStream(out, new CRC32C());
                    parcel.writeTo(new DataOutputStream(checked));
                    out.writeInt((int) checked.getChecksum().getValue());
                } else if (value instanceof Failure failure) {
                    out.write(FAILURE);
                    failure.write(out);
                } else {
                    out.write(PARTITION);
                    out.writeInt((Integer) value);
                }
                return this;
            } catch (IOException e) {
                throw undeclared(e);
            }
        }

        @Override
        public void flush() {
            try {
                out.flush();
            } catch (IOException e) {
                throw undeclared(e);
            }
        }

        @Override
        public void close() {
            try {
                out.close();
            } catch (IOException e) {
                throw undeclared(e);
            }
        }
    }

    private static final class Reader extends DeserializationStream {
        private final DataInputStream in;

        Reader(DataInputStream in) {
            this.in = in;
        }

        @Override
        @SuppressWarnings("unchecked") // the caller knows what it wrote
        public <T> T readObject(ClassTag<T> tag) {
            try {
                return (T) read(in.readByte());
            } catch (IOException e) {
                throw undeclared(e);
            }
        }

        private Object read(int tag) throws IOException {
            try {
                if (tag != PARCEL) {
                    return tag == FAILURE ? Failure.read(in) : in.readInt();
                }
                Parcel parcel = new Parcel();
                CheckedInputStream checked = new CheckedInputStream(in, new CRC32C());
                parcel.readFrom(new DataInputStream(checked));
                if (in.readInt() != (int) checked.getChecksum().getValue()) {
                    throw new IOException("a shuffled block was altered on its way: its checksum differs");
                }
                return parcel;
            } catch (EOFException e) {
                throw new IOException("a shuffle file ends inside a record", e);
            }
        }

        @Override
        public void close() {
            try {
                in.close();
            } catch (IOException e) {
                throw undeclared(e);
            }
        }
    }
}
