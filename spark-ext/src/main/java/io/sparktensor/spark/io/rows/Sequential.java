package io.sparktensor.spark.io.rows;

import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Data that is read from front to back, so that one pass and a shuffle beat reading each block's window. */
public interface Sequential extends Source.Portable {
    /** Returns the size of the files. */
    long fileBytes();

    Blocks blocks(SparkSession spark, String step, Grid grid);

    /** Returns the keys of the rows, if they have some; runs jobs. */
    default @Nullable TableKeys keys(SparkSession spark) {
        return null;
    }
}
