package io.sparktensor.spark.distributed;

import io.sparktensor.core.DType;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.NarrowRdd;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** An RDD with one parcel for each block of a placement, in the order of {@link Blocks}, addressed to that block. */
record Results(SparkSession spark, Placement placement, JavaRDD<Parcel> parcels) {
    /** Returns the tensor whose blocks are at one position of the parcels. */
    Blocks blocks(String step, int position, DType dtype, Grid grid) {
        JavaRDD<Block> rdd = NarrowRdd.map(parcels, parcel -> new Block(parcel.target(), parcel.tensor(position)));
        return Blocks.of(spark, step, dtype, grid, placement, rdd);
    }
}
