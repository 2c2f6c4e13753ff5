package io.sparktensor.arrow;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.RawElements;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * One tensor as an Arrow IPC stream, which any Arrow library opens. The stream has one record batch with one
 * {@code arrow.fixed_shape_tensor} column, whose rows are the tensor's first axis. No native memory is used.
 */
public final class TensorStream {
    private TensorStream() {}

    /** Writes a tensor with its names. The stream is neither flushed nor closed. */
    public static void write(Tensor tensor, OutputStream out) throws IOException {
        Field field = RowField.fixedShape(RowField.COLUMN, tensor.dtype(), tensor.shape(), tensor.names());
        List<IpcMessages.Column> columns = List.of(IpcMessages.Column.lists(tensor));
        out.write(IpcMessages.schema(new Schema(List.of(field))));
        out.write(IpcMessages.batch(RowField.rowCount(tensor.shape()), columns));
        IpcMessages.writeBody(columns, out);
        out.write(IpcMessages.endOfStream());
    }

    /**
     * Reads what {@link #write} wrote, and not a byte more; the stream stays open. For Arrow data from elsewhere, use
     * Arrow's readers and {@link TensorVectors}.
     *
     * @throws java.io.EOFException if the stream ends early
     */
    public static Tensor read(InputStream in) throws IOException {
        return read(in, Long.MAX_VALUE);
    }

    /** Reads a tensor from a stream of known length, so that a damaged header cannot claim much memory. */
    public static Tensor read(InputStream in, long maxBytes) throws IOException {
        Header header;
        try {
            header = readHeader(in);
        } catch (TensorException e) {
            throw e;
        } catch (RuntimeException e) {
            // Flatbuffers verifies nothing, and fails in many ways on damaged metadata.
            throw notOneTensor();
        }
        long length = ArrowElements.byteLength(header.dtype(), header.shape().count());
        if (header.bodyLength() != IpcMessages.padded(length) || length > maxBytes) {
            throw notOneTensor();
        }
        Tensor tensor = Storage.allocate(header.dtype(), header.shape());
        ArrowElements.read(in, tensor);
        byte[] end = IpcMessages.endOfStream();
        byte[] rest = new byte[(int) (header.bodyLength() - length) + end.length];
        RawElements.readFully(in, rest, rest.length);
        if (!Arrays.equals(rest, rest.length - end.length, rest.length, end, 0, end.length)) {
            throw notOneTensor();
        }
        return header.names().isEmpty()
                ? tensor
                : tensor.withNames(header.names().toArray(String[]::new));
    }

    private record Header(DType dtype, Shape shape, List<String> names, long bodyLength) {}

    private static Header readHeader(InputStream in) throws IOException {
        org.apache.arrow.flatbuf.Schema schema = new org.apache.arrow.flatbuf.Schema();
        next(in, MessageHeader.Schema).header(schema);
        if (schema.fieldsLength() != 1 || schema.fields(0).childrenLength() != 1) {
            throw notOneTensor();
        }
        Field field = Field.convertField(schema.fields(0));
        TensorType type = TensorType.of(field).filter(TensorType::isFixed).orElseThrow(TensorStream::notOneTensor);
        boolean plain = field.getChildren().get(0).getType().equals(ArrowElements.arrowType(type.dtype()))
                && Arrays.equals(
                        type.permutation(),
                        IntStream.range(0, type.sizes().length).toArray());
        Message message = next(in, MessageHeader.RecordBatch);
        RecordBatch batch = (RecordBatch) message.header(new RecordBatch());
        Buffer values = batch.buffers(2);
        if (!plain || batch.compression() != null || values.offset() != 0) {
            throw notOneTensor();
        }
        Shape shape = RowField.shape(field.getMetadata(), batch.length(), type.sizes());
        return new Header(
                type.dtype(), shape, List.of(RowField.names(field.getMetadata(), type.names())), message.bodyLength());
    }

    private static Message next(InputStream in, byte headerType) throws IOException {
        Message message = IpcMessages.read(in);
        if (message == null || message.headerType() != headerType) {
            throw notOneTensor();
        }
        return message;
    }

    private static TensorException notOneTensor() {
        return Kind.FILE.error("the Arrow stream is damaged, or is not one that TensorStream.write wrote");
    }
}
