package io.sparktensor.spark.io.rows;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.spark.block.Assembly;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.files.Tasks;
import io.sparktensor.spark.runtime.Iterators;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A tensor whose rows are those of some segments, in order. */
public final class SegmentedRows implements Sequential {
    private static final long serialVersionUID = 1;

    private final DType dtype;
    private final Shape shape;
    private final List<RowSegment> segments;
    private final long[] starts;
    private final @Nullable KeyType keyType;

    public SegmentedRows(DType dtype, Shape row, List<? extends RowSegment> segments, @Nullable KeyType keyType) {
        this.dtype = dtype;
        this.segments = List.copyOf(segments);
        this.starts = Bands.starts(segments.stream().mapToLong(RowSegment::rows));
        this.shape = Shape.of(starts[segments.size()]).append(row.toArray());
        this.keyType = keyType;
    }

    @Override
    public DType dtype() {
        return dtype;
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public long fileBytes() {
        return SourceFile.totalLength(
                segments.stream().map(RowSegment::file).distinct().toList());
    }

    public List<RowSegment> segments() {
        return segments;
    }

    public @Nullable KeyType keyType() {
        return keyType;
    }

    @Override
    public Tensor read(Window window) {
        Assembly assembly = new Assembly(dtype, window);
        for (int index = 0; index < segments.size(); index++) {
            if (starts[index] < window.end(0) && starts[index + 1] > window.start(0)) {
                RowSegment segment = segments.get(index);
                long first = starts[index];
                segment.file().guarded(() -> readInto(assembly, segment, first, window.end(0)));
            }
        }
        return assembly.tensor();
    }

    @Override
    public Blocks blocks(SparkSession spark, String step, Grid grid) {
        return Bands.assemble(spark, step, dtype, grid, slabs(spark));
    }

    @Override
    public @Nullable TableKeys keys(SparkSession spark) {
        return keyType == null ? null : TableKeys.checked(spark, keyType, slabs(spark));
    }

    private JavaRDD<Parcel> slabs(SparkSession spark) {
        return Tasks.each(spark, IntStream.range(0, segments.size()).boxed().toList(), index -> {
            long[] row = {starts[index]};
            return Iterators.map(segments.get(index).slabs(), slab -> {
                Parcel parcel = slab.toParcel(0, row[0]);
                row[0] += slab.rows();
                return parcel;
            });
        });
    }

    private long readInto(Assembly assembly, RowSegment segment, long first, long end) throws IOException {
        long row = first;
        try (RowSegment.Reader reader = segment.open()) {
            for (Slab slab = reader.next(); slab != null; slab = row < end ? reader.next() : null) {
                assembly.add(Bands.window(shape, row, slab.rows()), slab.values());
                row += slab.rows();
            }
        }
        return row;
    }
}
