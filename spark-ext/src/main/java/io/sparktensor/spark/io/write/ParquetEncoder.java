package io.sparktensor.spark.io.write;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.spark.io.columnar.ParquetFile;
import io.sparktensor.spark.io.files.FileAccess;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Slab;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Parquet with one list for each row, and the tensor type in the Arrow schema of its footer. Each part is a file of its
 * own, whose row group is copied without being decoded.
 */
record ParquetEncoder(OutputSchema schema, FileAccess access) implements Encoder {
    @Override
    public byte[] header(Shape shape) {
        return new byte[0];
    }

    @Override
    public int writePart(Slab rows, OutputStream out) throws IOException {
        writeFile(rows.values().shape(), rows, out);
        return 0;
    }

    @Override
    public void writeFile(Shape shape, Slab rows, OutputStream out) throws IOException {
        // Floats hardly compress, and would only take longer.
        try (ParquetWriter<Integer> writer = new Builder(
                        out, new Rows(shape, new Slab(Storage.dense(rows.values()), rows.keys())))
                .withConf(access.configuration())
                .withDictionaryEncoding(!schema.dtype().isFloating())
                .withCompressionCodec(
                        schema.dtype().isFloating() ? CompressionCodecName.UNCOMPRESSED : CompressionCodecName.SNAPPY)
                .build()) {
            for (int row = 0; row < rows.rows(); row++) {
                writer.write(row);
            }
        }
    }

    @Override
    public void join(Shape shape, List<Part> parts, List<SourceFile> files, OutputStream out) throws IOException {
        try (ParquetFileWriter writer = new ParquetFileWriter(
                outputOf(out),
                messageType(shape),
                ParquetFileWriter.Mode.CREATE,
                ParquetWriter.DEFAULT_BLOCK_SIZE,
                0,
                null,
                ParquetProperties.builder().build())) {
            writer.start();
            for (SourceFile file : files) {
                writer.appendFile(ParquetFile.inputOf(file));
            }
            writer.end(footerKeys(shape));
        }
    }

    private Map<String, String> footerKeys(Shape shape) {
        return Map.of(
                ParquetFile.ARROW_SCHEMA,
                Base64.getEncoder().encodeToString(schema.arrow(shape).serializeAsMessage()));
    }

    private MessageType messageType(Shape shape) {
        List<Type> fields = new ArrayList<>();
        KeyType key = schema.key();
        if (key != null) {
            fields.add(
                    schema.hasIntegerKeys()
                            ? Types.required(PrimitiveTypeName.INT64).named(key.column())
                            : Types.required(PrimitiveTypeName.BINARY)
                                    .as(LogicalTypeAnnotation.stringType())
                                    .named(key.column()));
        }
        fields.add(
                shape.rank() < 2
                        ? element(schema.column())
                        : Types.optionalList().element(element("element")).named(schema.column()));
        return new MessageType("schema", fields);
    }

    private Type element(String name) {
        DType dtype = schema.dtype();
        return switch (dtype) {
            case BOOL -> Types.optional(PrimitiveTypeName.BOOLEAN).named(name);
            case UINT8, INT8, INT16, INT32 ->
                Types.optional(PrimitiveTypeName.INT32)
                        .as(LogicalTypeAnnotation.intType(Byte.SIZE * dtype.byteSize(), dtype != DType.UINT8))
                        .named(name);
            case INT64 -> Types.optional(PrimitiveTypeName.INT64).named(name);
            case FLOAT32 -> Types.optional(PrimitiveTypeName.FLOAT).named(name);
            case FLOAT64 -> Types.optional(PrimitiveTypeName.DOUBLE).named(name);
        };
    }

    /** The library closes what it writes to, but the stream belongs to the caller. */
    private static OutputFile outputOf(OutputStream out) {
        PositionOutputStream counted = new PositionOutputStream() {
            private long position;

            @Override
            public long getPos() {
                return position;
            }

            @Override
            public void write(int value) throws IOException {
                out.write(value);
                position++;
            }

            @Override
            public void write(byte[] bytes, int from, int count) throws IOException {
                out.write(bytes, from, count);
                position += count;
            }
        };
        return new OutputFile() {
            @Override
            public PositionOutputStream create(long blockSizeHint) {
                return counted;
            }

            @Override
            public PositionOutputStream createOrOverwrite(long blockSizeHint) {
                return counted;
            }

            @Override
            public boolean supportsBlockSize() {
                return false;
            }

            @Override
            public long defaultBlockSize() {
                return 0;
            }
        };
    }

    private static final class Builder extends ParquetWriter.Builder<Integer, Builder> {
        private final Rows rows;

        Builder(OutputStream out, Rows rows) {
            super(outputOf(out));
            this.rows = rows;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        @SuppressWarnings("deprecation") // the library still declares it abstract
        protected WriteSupport<Integer> getWriteSupport(Configuration configuration) {
            return rows;
        }
    }

    /** Writes the row with a given number. */
    private final class Rows extends WriteSupport<Integer> {
        private final Shape shape;
        private final Slab slab;
        private final int width;
        private @Nullable RecordConsumer consumer;

        Rows(Shape shape, Slab slab) {
            this.shape = shape;
            this.slab = slab;
            width = (int) slab.values().shape().with(0, 1).count();
        }

        @Override
        @SuppressWarnings("deprecation") // the library still declares it abstract
        public WriteContext init(Configuration configuration) {
            return new WriteContext(messageType(shape), footerKeys(shape));
        }

        @Override
        public void prepareForWrite(RecordConsumer recordConsumer) {
            consumer = recordConsumer;
        }

        @Override
        public void write(Integer row) {
            RecordConsumer out = Objects.requireNonNull(consumer);
            out.startMessage();
            KeyType key = schema.key();
            if (key != null) {
                out.startField(key.column(), 0);
                if (schema.hasIntegerKeys()) {
                    out.addLong(KeyType.decodeLong(slab.requireKeys().get(row)));
                } else {
                    out.addBinary(Binary.fromString(schema.keyText(slab, row)));
                }
                out.endField(key.column(), 0);
            }
            out.startField(schema.column(), key == null ? 0 : 1);
            if (shape.rank() < 2) {
                add(out, row);
            } else {
                addList(out, row * width);
            }
            out.endField(schema.column(), key == null ? 0 : 1);
            out.endMessage();
        }

        private void addList(RecordConsumer out, int first) {
            out.startGroup();
            if (width > 0) {
                out.startField("list", 0);
                for (int index = first; index < first + width; index++) {
                    out.startGroup();
                    out.startField("element", 0);
                    add(out, index);
                    out.endField("element", 0);
                    out.endGroup();
                }
                out.endField("list", 0);
            }
            out.endGroup();
        }

        private void add(RecordConsumer out, int index) {
            Scalar value = Storage.get(slab.values(), index);
            switch (schema.dtype()) {
                case BOOL -> out.addBoolean(value.asBoolean());
                case UINT8, INT8, INT16, INT32 -> out.addInteger((int) value.asLong());
                case INT64 -> out.addLong(value.asLong());
                case FLOAT32 -> out.addFloat((float) value.asDouble());
                case FLOAT64 -> out.addDouble(value.asDouble());
            }
        }
    }
}
