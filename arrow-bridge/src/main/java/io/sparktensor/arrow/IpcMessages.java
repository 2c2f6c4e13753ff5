package io.sparktensor.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.RawElements;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Arrow IPC messages, straight between heap arrays and a stream. Arrow's own writers and readers take native buffers,
 * which would cost a second copy of every block.
 */
final class IpcMessages {
    private static final int CONTINUATION = -1;
    private static final int PREFIX_BYTES = 8;
    private static final int MAX_METADATA_BYTES = 1 << 24;

    private IpcMessages() {}

    /**
     * One column of a record batch, without nulls: its buffers after the validity buffer, and the number of values in
     * its lists, or -1 if it has none.
     */
    record Column(List<Tensor> buffers, long listed) {
        static Column lists(Tensor values) {
            return new Column(List.of(values), values.shape().count());
        }

        static Column plain(Tensor... buffers) {
            return new Column(List.of(buffers), -1);
        }
    }

    /** Returns a schema message with its prefix and padding. */
    static byte[] schema(Schema schema) {
        return framed(MessageSerializer.serializeMetadata(schema, IpcOption.DEFAULT));
    }

    /** Returns the message that precedes {@link #writeBody}. Its validity buffers are empty. */
    static byte[] batch(long rows, List<Column> columns) {
        FlatBufferBuilder builder = new FlatBufferBuilder(256);
        List<Long> nodeLengths = new ArrayList<>();
        List<Long> bufferLengths = new ArrayList<>();
        for (Column column : columns) {
            for (long length : column.listed() < 0 ? List.of(rows) : List.of(rows, column.listed())) {
                nodeLengths.add(length);
                bufferLengths.add(0L);
            }
            column.buffers().forEach(buffer -> bufferLengths.add(byteLength(buffer)));
        }
        // Flatbuffers builds vectors from the back.
        RecordBatch.startNodesVector(builder, nodeLengths.size());
        for (int i = nodeLengths.size() - 1; i >= 0; i--) {
            FieldNode.createFieldNode(builder, nodeLengths.get(i), 0);
        }
        int nodes = builder.endVector();
        RecordBatch.startBuffersVector(builder, bufferLengths.size());
        long offset = bodyLength(columns);
        for (int i = bufferLengths.size() - 1; i >= 0; i--) {
            offset -= padded(bufferLengths.get(i));
            Buffer.createBuffer(builder, offset, bufferLengths.get(i));
        }
        int buffers = builder.endVector();
        RecordBatch.startRecordBatch(builder);
        RecordBatch.addLength(builder, rows);
        RecordBatch.addNodes(builder, nodes);
        RecordBatch.addBuffers(builder, buffers);
        int batch = RecordBatch.endRecordBatch(builder);
        return framed(MessageSerializer.serializeMessage(
                builder, MessageHeader.RecordBatch, batch, bodyLength(columns), IpcOption.DEFAULT));
    }

    static long bodyLength(List<Column> columns) {
        long length = 0;
        for (Column column : columns) {
            for (Tensor buffer : column.buffers()) {
                length += padded(byteLength(buffer));
            }
        }
        return length;
    }

    static void writeBody(List<Column> columns, OutputStream out) throws IOException {
        for (Column column : columns) {
            for (Tensor buffer : column.buffers()) {
                ArrowElements.write(buffer, out);
                out.write(new byte[(int) (padded(byteLength(buffer)) - byteLength(buffer))]);
            }
        }
    }

    private static long byteLength(Tensor buffer) {
        return ArrowElements.byteLength(buffer.dtype(), buffer.shape().count());
    }

    static byte[] endOfStream() {
        return framed(ByteBuffer.allocate(0));
    }

    /** Reads the next message up to its body; returns null at the end-of-stream mark. */
    static @Nullable Message read(InputStream in) throws IOException {
        ByteBuffer prefix = readBytes(in, PREFIX_BYTES);
        int length = prefix.getInt(4);
        if (prefix.getInt(0) != CONTINUATION || length < 0 || length > MAX_METADATA_BYTES) {
            throw Kind.FILE.error("the bytes are no Arrow IPC message");
        }
        return length == 0 ? null : Message.getRootAsMessage(readBytes(in, length));
    }

    static long padded(long length) {
        return (length + 7) & -8L;
    }

    private static ByteBuffer readBytes(InputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        RawElements.readFully(in, bytes, length);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] framed(ByteBuffer metadata) {
        int length = (int) padded(metadata.remaining());
        return ByteBuffer.allocate(PREFIX_BYTES + length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(CONTINUATION)
                .putInt(length)
                .put(metadata)
                .array();
    }
}
