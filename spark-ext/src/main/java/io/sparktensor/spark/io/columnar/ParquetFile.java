package io.sparktensor.spark.io.columnar;

import io.sparktensor.arrow.TensorType;
import io.sparktensor.core.DType;
import io.sparktensor.format.ElementType;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.rows.KeyType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** A Parquet file, whose chunks are its row groups. Tensor types come from the Arrow schema in its footer. */
public record ParquetFile(SourceFile file, List<StoredColumn> columns, List<Chunk> rowGroups) implements ColumnarFile {
    /** The footer key under which Arrow's writers keep their schema. */
    public static final String ARROW_SCHEMA = "ARROW:schema";

    /** The type name of a column of MLlib's vectors, which may be sparse. */
    static final String VECTORS = "MLlib vectors";

    static ParquetFile of(SourceFile file) {
        return file.guarded(() -> ColumnarFile.decoding("Parquet", () -> {
            try (ParquetFileReader reader = reader(file)) {
                Map<String, Field> fields = arrowFields(
                        reader.getFileMetaData().getKeyValueMetaData().get(ARROW_SCHEMA));
                List<StoredColumn> columns = reader.getFileMetaData().getSchema().getFields().stream()
                        .map(type -> column(type, fields.get(type.getName())))
                        .toList();
                List<Chunk> groups = new ArrayList<>();
                long row = 0;
                for (BlockMetaData group : reader.getRowGroups()) {
                    groups.add(new Chunk(groups.size(), 0, row, group.getRowCount(), group.getTotalByteSize()));
                    row += group.getRowCount();
                }
                return new ParquetFile(file, columns, groups);
            }
        }));
    }

    /** Returns a file in the form that the Parquet library reads. */
    public static InputFile inputOf(SourceFile file) {
        return new InputFile() {
            @Override
            public long getLength() {
                return file.length();
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                return HadoopStreams.wrap(file.open());
            }

            @Override
            public String toString() {
                return "it";
            }
        };
    }

    @Override
    public String formatName() {
        return "Parquet";
    }

    @Override
    public List<Chunk> chunks(List<Integer> chosen) {
        return rowGroups.stream().filter(group -> group.rows() > 0).toList();
    }

    @Override
    public OpenChunk open(Chunk chunk, List<Integer> chosen) throws IOException {
        ParquetFileReader reader = reader(file);
        try {
            MessageType schema = reader.getFileMetaData().getSchema();
            reader.setRequestedSchema(new MessageType(
                    schema.getName(), chosen.stream().map(schema::getType).toList()));
            PageReadStore pages = reader.readRowGroup(chunk.group());
            VersionParser.ParsedVersion writer =
                    writerVersion(reader.getFileMetaData().getCreatedBy());
            return new OpenChunk() {
                @Override
                public ColumnCursor cursor(int column) {
                    MessageType alone = new MessageType(schema.getName(), schema.getType(column));
                    List<ParquetLeaf> leaves = new ArrayList<>();
                    for (ColumnDescriptor leaf : alone.getColumns()) {
                        PageReader values = pages.getPageReader(leaf);
                        leaves.add(new ParquetLeaf(
                                alone,
                                leaf,
                                new ColumnReaderImpl(leaf, values, new PrimitiveConverter() {}, writer),
                                values.getTotalValueCount()));
                    }
                    return new ParquetCursor(
                            columns.get(column), chunk.firstRow(), ParquetCursor.Form.of(alone.getType(0)), leaves);
                }

                @Override
                public void close() throws IOException {
                    pages.close();
                    reader.close();
                }
            };
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw undecodable(e);
        }
    }

    private static ParquetFileReader reader(SourceFile file) throws IOException {
        try {
            return ParquetFileReader.open(
                    inputOf(file),
                    HadoopReadOptions.builder(file.access().configuration())
                            .usePageChecksumVerification()
                            .withUseHadoopVectoredIo(false)
                            .build());
        } catch (IOException e) {
            throw undecodable(e);
        }
    }

    /** The library reports damaged metadata as it does a lost connection; only the cause tells them apart. */
    private static IOException undecodable(Exception failure) {
        Throwable cause = failure.getCause();
        if (failure instanceof IOException io
                && (cause == null || !cause.getClass().getName().contains(".thrift."))) {
            return io;
        }
        throw failure instanceof RuntimeException unchecked
                ? unchecked
                : new IllegalStateException(failure.getMessage(), failure);
    }

    private static VersionParser.@Nullable ParsedVersion writerVersion(@Nullable String createdBy) {
        try {
            return createdBy == null ? null : VersionParser.parse(createdBy);
        } catch (VersionParser.VersionParseException e) {
            return null;
        }
    }

    private static Map<String, Field> arrowFields(@Nullable String encoded) throws IOException {
        Map<String, Field> fields = new HashMap<>();
        if (encoded != null) {
            InputStream message =
                    new ByteArrayInputStream(Base64.getMimeDecoder().decode(encoded));
            MessageSerializer.deserializeSchema(new ReadChannel(Channels.newChannel(message)))
                    .getFields()
                    .forEach(field -> fields.put(field.getName(), field));
        }
        return fields;
    }

    private static StoredColumn column(Type type, @Nullable Field field) {
        List<ColumnDescriptor> leaves = new MessageType("column", type).getColumns();
        ParquetCursor.Form form = ParquetCursor.Form.of(type);
        Map<String, String> metadata = field == null ? Map.of() : Map.copyOf(field.getMetadata());
        if (leaves.isEmpty() || (form == ParquetCursor.Form.PLAIN && leaves.size() > 1)) {
            return new StoredColumn(type.getName(), "a struct or map", null, 0, null, metadata, null);
        }
        ColumnDescriptor values = leaves.get(form == ParquetCursor.Form.VECTOR ? leaves.size() - 1 : 0);
        PrimitiveType primitive = values.getPrimitiveType();
        DType dtype = ParquetLeaf.elementType(primitive).map(ElementType::dtype).orElse(null);
        boolean unsigned = form == ParquetCursor.Form.DATA_AND_SHAPE && values.getPath()[1].equals("udata");
        int rank =
                form == ParquetCursor.Form.DATA_AND_SHAPE ? StoredColumn.UNKNOWN_RANK : values.getMaxRepetitionLevel();
        boolean text = LogicalTypeAnnotation.stringType().equals(primitive.getLogicalTypeAnnotation());
        KeyType key = rank != 0
                ? null
                : text
                        ? KeyType.text(type.getName())
                        : dtype != null && dtype.isInteger() ? KeyType.integer(type.getName()) : null;
        String typeName = Objects.requireNonNullElse(
                        primitive.getLogicalTypeAnnotation(), primitive.getPrimitiveTypeName())
                .toString();
        return new StoredColumn(
                type.getName(),
                form == ParquetCursor.Form.VECTOR
                        ? VECTORS
                        : (rank == 0 ? "" : "lists of ") + typeName.toLowerCase(Locale.ROOT),
                unsigned ? DType.UINT8 : dtype,
                rank,
                field == null ? null : TensorType.of(field).orElse(null),
                metadata,
                key);
    }
}
