package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Holdings;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Keyed rows of one shape that were read once, and are cached until this is closed. Lives on the driver. */
public final class SurveyedSlabs implements AutoCloseable {
    private static final String CHANGED =
            "some rows were lost or freed and had to be computed again, but now they differ";

    private final Holdings holdings = new Holdings();
    private final SparkSession spark;
    private final String step;
    private final KeyType type;
    private final JavaRDD<Parcel> slabs;
    private final List<Survey> surveys;
    private final Tensor empty;

    /**
     * Reads slabs, and refuses rows of different shapes.
     *
     * @param none a slab without rows, which gives the dtype, and the rank if there are no rows at all
     */
    public SurveyedSlabs(SparkSession spark, String step, KeyType type, JavaRDD<Parcel> source, Tensor none) {
        this.spark = spark;
        this.step = step;
        this.type = type;
        ChangeGuard guard = new ChangeGuard(step);
        slabs = holdings.keep(
                NarrowRdd.over(source, (partition, inputs) -> guard.checked(partition, inputs.open(0, partition))));
        try {
            surveys = Actions.collect(
                    step,
                    NarrowRdd.mapPartitions(
                            slabs, parcels -> List.of(new Survey(parcels)).iterator()));
            guard.checksums =
                    surveys.stream().mapToLong(survey -> survey.checksum).toArray();
            empty = commonRows(step, type, surveys).orElse(none);
        } catch (Exception failure) {
            holdings.close();
            throw failure;
        }
    }

    /** Tells whether an error says that a second reading of a table gave other rows than the first. */
    public static boolean isChange(TensorException error) {
        return String.valueOf(error.getMessage()).contains(CHANGED);
    }

    static TensorException changed(String step) {
        return Kind.ARGUMENT.error("%s: %s; checkpoint or save a DataFrame that is random or changes", step, CHANGED);
    }

    SparkSession spark() {
        return spark;
    }

    String step() {
        return step;
    }

    KeyType type() {
        return type;
    }

    JavaRDD<Parcel> rdd() {
        return slabs;
    }

    /** Returns a tensor without rows that has their dtype, shape and names. */
    Tensor empty() {
        return empty;
    }

    KeySequence keys() {
        return new KeySequence(
                slabs, surveys.stream().map(survey -> survey.keys).toList());
    }

    /** Returns the number of rows in each slab of a partition. */
    LongStream slabRows(int partition) {
        return surveys.get(partition).slabRows.stream().mapToLong(rows -> rows);
    }

    @Override
    public void close() {
        holdings.close();
    }

    private static Optional<Tensor> commonRows(String step, KeyType type, List<Survey> surveys) {
        List<Survey> filled =
                surveys.stream().filter(survey -> survey.keys.count() > 0).toList();
        for (Survey survey : filled) {
            Survey first = filled.get(0);
            if (!survey.row().equals(first.row())) {
                throw type.mismatch(survey.keys.first(), survey.row(), first.keys.first(), first.row())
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
                    throw changed(step);
                }
                return Iterators.map(reading ? parcels : Collections.<Parcel>emptyIterator(), parcel -> {
                    rest[0] -= Slab.of(parcel).checksum();
                    return parcel;
                });
            });
        }
    }
}
