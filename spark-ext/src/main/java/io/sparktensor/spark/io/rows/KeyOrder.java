package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/** Makes a tensor of keyed rows that come in any order and partitioning, by putting them in ascending order of key. */
public final class KeyOrder {
    private KeyOrder() {}

    /** The blocks, which are persisted and have their keys, and the names of the dimensions. */
    public record Result(Blocks blocks, List<String> names) {}

    /**
     * Reads slabs once, and refuses repeated keys and rows of different shapes.
     *
     * @param none a slab without rows, which gives the dtype, and the rank if there are no rows at all
     */
    public static Result of(
            SparkSession spark, String step, KeyType type, JavaRDD<Parcel> source, Tensor none, long... blockSizes) {
        ChangeGuard guard = new ChangeGuard(step);
        JavaRDD<Parcel> slabs =
                source.mapPartitionsWithIndex(guard::checked, false).persist(StorageLevel.MEMORY_AND_DISK());
        try {
            List<Survey> surveys = survey(slabs, guard);
            Tensor empty = commonRows(step, type, surveys).orElse(none);
            KeySequence keys = new KeySequence(
                            slabs, surveys.stream().map(survey -> survey.keys).toList())
                    .sorted(spark, type);
            KeyDigest digest = keys.digest();
            Grid grid = Blocking.requested(empty.shape().with(0, digest.count()), blockSizes);
            Grid bands = Bands.of(grid);
            Placement placement = Placement.standard(spark, bands);
            Keys bounds = keys.at(Arrays.copyOfRange(bands.cuts(0), 1, bands.segments(0)));
            JavaRDD<Parcel> sorted = KeySequence.byRange(
                            slabs, type, bounds, placement, new Slab(empty, Keys.of(List.of())))
                    .map(band -> Slab.of(band).toParcel(band.target(), bands.start(0, band.target())));
            JavaRDD<Block> values =
                    sorted.map(band -> new Block(band.target(), band.tensor(0).withNames()));
            Blocks blocks = Rechunk.to(Blocks.of(spark, step, none.dtype(), bands, placement, values), grid);
            blocks.persist();
            JavaRDD<Parcel> runs = TableKeys.runsOf(sorted).persist(StorageLevel.MEMORY_AND_DISK());
            Actions.compute(step, List.of(blocks.rdd(), runs));
            return new Result(blocks.withKeys(Map.of(0, new TableKeys(type, digest, runs))), empty.names());
        } finally {
            slabs.unpersist(false);
        }
    }

    /**
     * As {@link #of}, where the order of the rows does not matter and their keys are not needed. Each slab becomes a block
     * where it lies, so nothing is shuffled.
     */
    public static Result asTheyCome(
            SparkSession spark, String step, KeyType type, JavaRDD<Parcel> source, Tensor none) {
        ChangeGuard guard = new ChangeGuard(step);
        JavaRDD<Parcel> slabs =
                source.mapPartitionsWithIndex(guard::checked, false).persist(StorageLevel.MEMORY_AND_DISK());
        try {
            List<Survey> surveys = survey(slabs, guard);
            Tensor empty = commonRows(step, type, surveys).orElse(none);
            long[] cuts = LongStream.concat(
                            LongStream.of(0),
                            surveys.stream()
                                    .flatMapToLong(
                                            survey -> survey.slabRows.stream().mapToLong(rows -> rows)))
                    .toArray();
            Arrays.parallelPrefix(cuts, Long::sum);
            Shape shape = empty.shape().with(0, cuts[cuts.length - 1]);
            if (shape.count() == 0) {
                return new Result(
                        Blocks.distribute(spark, Storage.allocate(empty.dtype(), shape), Grid.whole(shape)), List.of());
            }
            int[] owners = IntStream.range(0, surveys.size())
                    .flatMap(partition ->
                            surveys.get(partition).slabRows.stream().mapToInt(rows -> partition))
                    .toArray();
            Placement placement = Placement.of(owners.length, surveys.size(), slab -> owners[slab]);
            JavaRDD<Block> values = NarrowRdd.over(slabs, (partition, inputs) -> {
                Iterator<Integer> numbers =
                        IntStream.of(placement.blocksOf(partition)).iterator();
                return Iterators.map(
                        inputs.open(0, partition),
                        slab -> new Block(numbers.next(), slab.tensor(0).withNames()));
            });
            Blocks blocks =
                    Blocks.of(spark, step, none.dtype(), Grid.whole(shape).withCuts(0, cuts), placement, values);
            blocks.persist();
            Actions.compute(step, List.of(blocks.rdd()));
            return new Result(blocks, empty.names());
        } finally {
            slabs.unpersist(false);
        }
    }

    private static List<Survey> survey(JavaRDD<Parcel> slabs, ChangeGuard guard) {
        List<Survey> surveys = Actions.collect(
                guard.step,
                slabs.mapPartitions(parcels -> List.of(new Survey(parcels)).iterator()));
        guard.checksums = surveys.stream().mapToLong(survey -> survey.checksum).toArray();
        return surveys;
    }

    /** Returns the error for a row that does not have the shape of another. */
    public static TensorException mismatch(KeyType type, byte[] key, Shape shape, byte[] otherKey, Shape other) {
        return Kind.SHAPE.error(
                "the row with key %s has shape %s, but that with key %s has %s",
                ColumnChoice.quoted(type.text(key)), shape, ColumnChoice.quoted(type.text(otherKey)), other);
    }

    private static Optional<Tensor> commonRows(String step, KeyType type, List<Survey> surveys) {
        List<Survey> filled =
                surveys.stream().filter(survey -> survey.keys.count() > 0).toList();
        for (Survey survey : filled) {
            Survey first = filled.get(0);
            if (!survey.row().equals(first.row())) {
                throw mismatch(type, survey.keys.first(), survey.row(), first.keys.first(), first.row())
                        .at(step);
            }
        }
        return filled.stream().findFirst().map(survey -> survey.none.tensor(0));
    }

    /** What one partition holds. It is an RDD's element, so it cannot be a record. */
    private static final class Survey implements Serializable {
        private static final long serialVersionUID = 1;

        private final KeyDigest keys = new KeyDigest();
        private final ArrayList<Long> slabRows = new ArrayList<>();
        private Parcel none = new Parcel();
        private long checksum;

        Survey(Iterator<Parcel> parcels) {
            while (parcels.hasNext()) {
                Slab slab = Slab.of(parcels.next());
                Tensor values = slab.values();
                none = new Parcel(
                        0,
                        0,
                        Storage.allocate(values.dtype(), values.shape().with(0, 0))
                                .withNames(values.names().toArray(String[]::new)));
                keys.append(KeyDigest.of(slab.requireKeys()));
                slabRows.add(values.shape().size(0));
                checksum += slab.checksum();
            }
        }

        Shape row() {
            Shape shape = none.tensor(0).shape();
            return shape.range(1, shape.rank());
        }
    }

    /** Lets Spark compute a lost partition again, but only to the rows that it had, in any order. */
    private static final class ChangeGuard implements Serializable {
        private static final long serialVersionUID = 1;

        private final String step;

        /** Set after the first pass; the tasks of later stages take it along. */
        private long @Nullable [] checksums;

        ChangeGuard(String step) {
            this.step = step;
        }

        Iterator<Parcel> checked(int partition, Iterator<Parcel> parcels) {
            if (checksums == null) {
                return parcels;
            }
            long[] rest = {checksums[partition]};
            return Iterators.flatMap(List.of(true, false).iterator(), reading -> {
                if (!reading && rest[0] != 0) {
                    throw Kind.ARGUMENT.error(
                            "%s: some rows were lost and had to be computed again, but now they differ; checkpoint or save a DataFrame that is random or changes",
                            step);
                }
                return Iterators.map(reading ? parcels : Collections.<Parcel>emptyIterator(), parcel -> {
                    rest[0] -= Slab.of(parcel).checksum();
                    return parcel;
                });
            });
        }
    }
}
