package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** Makes a tensor of keyed rows that come in any order and partitioning, by putting them in ascending order of key. */
public final class KeyOrder {
    private KeyOrder() {}

    /** Returns blocks that have their keys, and refuses a repeated key. */
    public static StackedRows of(SurveyedSlabs slabs, long... blockSizes) {
        SparkSession spark = slabs.spark();
        Tensor empty = slabs.empty();
        KeySequence keys = slabs.keys().sorted(spark, slabs.type());
        KeyDigest digest = keys.digest();
        Grid grid = Blocking.requested(empty.shape().with(0, digest.count()), blockSizes);
        Grid bands = Bands.of(grid);
        Placement placement = Placement.standard(spark, bands);
        Keys bounds = keys.at(Arrays.copyOfRange(bands.cuts(0), 1, bands.segments(0)));
        JavaRDD<Parcel> sorted = KeySequence.byRange(
                        slabs.rdd(), slabs.type(), bounds, placement, new Slab(empty, Keys.of(List.of())))
                .map(band -> Slab.of(band).toParcel(band.target(), bands.start(0, band.target())));
        JavaRDD<Block> values =
                sorted.map(band -> new Block(band.target(), band.tensor(0).withNames()));
        JavaRDD<Parcel> runs = TableKeys.runsOf(sorted);
        Blocks blocks = Rechunk.to(Blocks.of(spark, slabs.step(), empty.dtype(), bands, placement, values), grid)
                .withKeys(Map.of(
                        0,
                        new TableKeys(
                                slabs.type(), digest, !slabs.keys().digest().isAscending(), runs)));
        return StackedRows.computed(slabs, blocks);
    }
}
