package io.sparktensor.spark.io.rows;

import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Rechunk;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** Makes a tensor of keyed rows that come in any order and partitioning, by putting them in ascending order of key. */
public final class KeyOrder {
    private KeyOrder() {}

    /** Returns blocks that have their keys, and refuses a repeated key. */
    public static StackedRows of(SurveyedSlabs slabs, long... blockSizes) {
        SparkSession spark = slabs.spark();
        boolean reordered = !slabs.keys().digest().isAscending();
        KeySequence keys = slabs.keys().sorted(spark, slabs.type());
        Grid grid =
                Blocking.requested(slabs.empty().shape().with(0, keys.digest().count()), blockSizes);
        Grid bands = Bands.of(grid);
        Keys bounds = keys.at(Arrays.copyOfRange(bands.cuts(0), 1, bands.segments(0)));
        RowRoutes routes = new RowRoutes(slabs, bands, bounds);
        JavaRDD<Parcel> runs = reordered ? keys.runs() : keys.runs(slabs.type(), bounds, bands, routes.placement());
        Blocks blocks = Rechunk.to(routes.blocks(), grid)
                .withKeys(Map.of(0, new TableKeys(slabs.type(), keys.digest(), reordered, runs)));
        blocks.persist();
        try {
            routes.compute(blocks);
        } catch (Exception failure) { // Scala throws the checked SparkException undeclared.
            blocks.unpersist();
            throw failure;
        }
        return new StackedRows(blocks, slabs.empty().names());
    }
}
