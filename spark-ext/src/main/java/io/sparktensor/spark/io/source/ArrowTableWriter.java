package io.sparktensor.spark.io.source;

import io.sparktensor.arrow.TensorType;
import io.sparktensor.arrow.TensorVectors;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.io.columnar.ArrowRows;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Writes rows as one Arrow file. Spark's own writer fills the ordinary columns. */
final class ArrowTableWriter extends OutputWriter {
    private static final long BATCH_BYTES = 8 << 20;
    private static final int BATCH_ROWS = 1 << 16;

    /** Takes the JSON of the whole table's schema, and the Arrow fields of its tensor columns. */
    static final class Factory extends OutputWriterFactory {
        private static final long serialVersionUID = 1;

        private final String table;
        private final Map<String, TensorType> types = new HashMap<>();

        Factory(String table, Schema tensors) {
            this.table = table;
            tensors.getFields()
                    .forEach(field ->
                            types.put(field.getName(), TensorType.of(field).orElseThrow()));
        }

        @Override
        public String getFileExtension(TaskAttemptContext context) {
            return ".arrow";
        }

        @Override
        public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
            return SourceFile.guarded(
                    path,
                    () -> new ArrowTableWriter(
                            path,
                            schema,
                            this,
                            new Path(path)
                                    .getFileSystem(context.getConfiguration())
                                    .create(new Path(path), false)));
        }
    }

    private record TensorColumn(
            int index, StructField field, Encoding encoding, TensorType type, List<@Nullable Tensor> rows) {}

    private final String path;
    private final BufferAllocator allocator = new RootAllocator();
    private final List<TensorColumn> tensors = new ArrayList<>();
    private final ProjectingInternalRow ordinaryPart;
    private final ArrowWriter ordinary;
    private final VectorSchemaRoot root;
    private final ArrowFileWriter file;
    private int rows;
    private long tensorBytes;

    private ArrowTableWriter(String path, StructType schema, Factory factory, OutputStream out) {
        this.path = path;
        List<Field> fields = new ArrayList<>();
        List<Object> places = new ArrayList<>();
        StructType others = new StructType();
        for (StructField field : schema.fields()) {
            TensorType type = factory.types.get(field.name());
            if (type == null) {
                places.add(fields.size());
                others = others.add(field);
                fields.add(ArrowUtils.toArrowField(field.name(), field.dataType(), true, "UTC", false));
            } else {
                tensors.add(new TensorColumn(
                        fields.size(), field, Encoding.of(field.dataType()).orElseThrow(), type, new ArrayList<>()));
                fields.add(type.toField(field.name()));
            }
        }
        ordinaryPart = new ProjectingInternalRow(
                others, CollectionConverters.asScala(places).toIndexedSeq());
        ordinary = ArrowWriter.create(VectorSchemaRoot.create(
                new Schema(places.stream().map(place -> fields.get((int) place)).toList()), allocator));
        root = VectorSchemaRoot.create(new Schema(fields, Map.of(ArrowRows.SCHEMA_KEY, factory.table)), allocator);
        file = new ArrowFileWriter(root, null, Channels.newChannel(out));
    }

    @Override
    public String path() {
        return path;
    }

    @Override
    public void write(InternalRow row) {
        ordinaryPart.project(row);
        ordinary.write(ordinaryPart);
        for (TensorColumn column : tensors) {
            Tensor tensor = row.isNullAt(column.index())
                    ? null
                    : column.encoding()
                            .read(row.get(column.index(), column.field().dataType()));
            column.rows().add(tensor);
            // A null takes the room of a fixed shape too.
            Shape shape = column.type().isFixed()
                    ? column.type().storedShape()
                    : tensor == null ? Shape.of() : tensor.shape();
            tensorBytes += shape.count() * column.type().dtype().byteSize();
        }
        if (++rows == BATCH_ROWS || tensorBytes + ordinary.sizeInBytes() >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void close() {
        VectorSchemaRoot others = ordinary.root();
        try (allocator;
                others;
                root;
                file) {
            if (rows > 0) {
                flush();
            }
        }
    }

    private void flush() {
        int count = rows;
        rows = 0;
        tensorBytes = 0;
        ordinary.finish();
        List<FieldVector> vectors = new ArrayList<>(ordinary.root().getFieldVectors());
        List<FieldVector> made = new ArrayList<>();
        try {
            for (TensorColumn column : tensors) {
                made.add(TensorVectors.toVector(column.field().name(), column.type(), column.rows(), allocator));
                vectors.add(column.index(), made.get(made.size() - 1));
                column.rows().clear();
            }
            try (ArrowRecordBatch batch =
                    new VectorUnloader(new VectorSchemaRoot(root.getSchema(), vectors, count)).getRecordBatch()) {
                new VectorLoader(root).load(batch);
            }
            file.writeBatch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            made.forEach(FieldVector::close);
            root.clear();
        }
        ordinary.reset();
    }
}
