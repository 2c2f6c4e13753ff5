package io.sparktensor.spark.io.source;

import io.sparktensor.core.TensorException.Kind;
import java.util.Iterator;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** {@link FileRows} behind the interfaces of DataSource V2. */
final class TensorTable implements SupportsRead, Scan, Batch {
    private final StructType schema;
    private final SourceOptions options;
    private final boolean scans;
    private @Nullable FileRows rows;

    TensorTable(StructType schema, SourceOptions options, @Nullable FileRows rows, boolean scans) {
        this.scans = scans;
        this.schema = schema;
        this.options = options;
        this.rows = rows;
    }

    @Override
    public String name() {
        return "tensor " + options.path();
    }

    @Override
    public String description() {
        return name();
    }

    @Override
    @SuppressWarnings("deprecation") // its successor is derived from it
    public StructType schema() {
        return schema;
    }

    @Override
    public StructType readSchema() {
        return schema;
    }

    @Override
    public Set<TableCapability> capabilities() {
        return scans ? Set.of(TableCapability.BATCH_READ) : Set.of();
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap unused) {
        return () -> this;
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        if (rows == null) {
            rows = FileRows.open(options);
        }
        if (!DataType.equalsStructurally(rows.schema(), schema, true)) {
            throw Kind.DTYPE.error(
                    "%s: it holds %s, not the given %s",
                    options.path(), rows.schema().simpleString(), schema.simpleString());
        }
        return rows.parts().toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return part -> new RowReader(((FileRows.Part) part).rows());
    }

    private static final class RowReader implements PartitionReader<InternalRow> {
        private final Iterator<InternalRow> rows;
        private InternalRow current = InternalRow.empty();

        RowReader(Iterator<InternalRow> rows) {
            this.rows = rows;
        }

        @Override
        public boolean next() {
            boolean found = rows.hasNext();
            current = found ? rows.next() : current;
            return found;
        }

        @Override
        public InternalRow get() {
            return current;
        }

        /** Files are closed when they or the task end. */
        @Override
        public void close() {}
    }
}
