package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Window;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Exchange;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.RowKeys;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Iterators;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/** The keys of an axis: an RDD of runs, each a {@link Slab} without values whose sender is its first row. */
public final class TableKeys implements RowKeys {
    private final KeyType type;
    private final String fingerprint;
    private final boolean reordered;
    private final JavaRDD<Parcel> runs;

    TableKeys(KeyType type, KeyDigest digest, boolean reordered, JavaRDD<Parcel> runs) {
        this.reordered = reordered;
        this.type = type;
        this.fingerprint = digest.fingerprint(type);
        this.runs = runs;
    }

    /** Returns the keys of slabs that come in row order, after a pass that refuses repeated ones. */
    public static TableKeys checked(SparkSession spark, KeyType type, JavaRDD<Parcel> slabs) {
        JavaRDD<Parcel> runs = runsOf(slabs).persist(StorageLevel.MEMORY_AND_DISK());
        try {
            KeySequence sequence = KeySequence.of(runs);
            sequence.sorted(spark, type);
            return new TableKeys(type, sequence.digest(), false, runs);
        } catch (Exception failure) {
            runs.unpersist(false);
            throw failure;
        }
    }

    /** Returns the keys of a tensor's first axis, or null. */
    public static @Nullable TableKeys of(Blocks tensor) {
        return tensor.keys().get(0) instanceof TableKeys keys ? keys : null;
    }

    static JavaRDD<Parcel> runsOf(JavaRDD<Parcel> slabs) {
        return slabs.map(slab -> Slab.of(Slab.of(slab).requireKeys()).toParcel(slab.target(), slab.sender()));
    }

    public KeyType type() {
        return type;
    }

    @Override
    public String fingerprint() {
        return fingerprint;
    }

    @Override
    public boolean reordered() {
        return reordered;
    }

    /** Returns one run for each band of a grid, where a placement puts the band. */
    JavaRDD<Parcel> along(Grid bands, Placement placement) {
        Grid rows = bands.select(0);
        JavaRDD<Parcel> pieces = runs.flatMap(run -> {
            Slab keys = Slab.of(run);
            Window held = Bands.window(rows.shape(), run.sender(), keys.rows());
            return Iterators.map(rows.overlapping(held), band -> {
                Window shared = held.intersect(rows.window(band));
                return Slab.of(keys.requireKeys()
                                .range((int) (shared.start(0) - run.sender()), (int) (shared.end(0) - run.sender())))
                        .toParcel(band, run.sender());
            });
        });
        return Exchange.deliver(
                pieces,
                placement,
                (band, parcels) -> Slab.of(Keys.concatenate(parcels.stream()
                                .map(piece -> Slab.of(piece).requireKeys())
                                .toList()))
                        .toParcel(band, rows.start(0, band)));
    }

    /** Returns all keys on the driver; only for a tensor that is small. */
    public Keys collect() {
        return Keys.concatenate(Actions.collect("collect keys", runs).stream()
                .map(run -> Slab.of(run).requireKeys())
                .toList());
    }
}
