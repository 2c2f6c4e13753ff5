package io.sparktensor.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.flatbuffers.FlatBufferBuilder;
import io.sparktensor.core.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.types.pojo.Schema;

/** The three parts of an Arrow IPC file, so that its record batches can be written by different tasks. */
public final class IpcFile {
    /** What a file starts with, before two bytes of padding, and ends with. */
    public static final String MAGIC = "ARROW1";

    /** Where the stream inside a file starts. */
    public static final int STREAM_START = 8;

    private IpcFile() {}

    /** The bytes of one record batch, in all and before its body. */
    public record Batch(long length, int metadataLength) {}

    public static byte[] header(Schema schema) {
        byte[] message = IpcMessages.schema(schema);
        return ByteBuffer.allocate(STREAM_START + message.length)
                .put(MAGIC.getBytes(US_ASCII))
                .put(STREAM_START, message)
                .array();
    }

    /**
     * Writes a record batch without nulls, and returns the length of its metadata.
     *
     * @param key the buffers of a first column, if there is one
     * @param listed whether the tensor's field is a fixed-size list, not plain numbers
     */
    public static int writeBatch(List<Tensor> key, Tensor values, boolean listed, OutputStream out) throws IOException {
        IpcMessages.Column last = listed ? IpcMessages.Column.lists(values) : IpcMessages.Column.plain(values);
        List<IpcMessages.Column> columns =
                key.isEmpty() ? List.of(last) : List.of(IpcMessages.Column.plain(key.toArray(Tensor[]::new)), last);
        byte[] metadata = IpcMessages.batch(RowField.rowCount(values.shape()), columns);
        out.write(metadata);
        IpcMessages.writeBody(columns, out);
        return metadata.length;
    }

    /** Returns what follows the header and these batches. */
    public static byte[] footer(Schema schema, List<Batch> batches) {
        List<ArrowBlock> blocks = new ArrayList<>();
        long offset = header(schema).length;
        for (Batch batch : batches) {
            blocks.add(new ArrowBlock(offset, batch.metadataLength(), batch.length() - batch.metadataLength()));
            offset += batch.length();
        }
        FlatBufferBuilder builder = new FlatBufferBuilder();
        builder.finish(new ArrowFooter(schema, List.of(), blocks).writeTo(builder));
        byte[] footer = builder.sizedByteArray();
        byte[] end = IpcMessages.endOfStream();
        return ByteBuffer.allocate(end.length + footer.length + Integer.BYTES + MAGIC.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(end)
                .put(footer)
                .putInt(footer.length)
                .put(MAGIC.getBytes(US_ASCII))
                .array();
    }
}
