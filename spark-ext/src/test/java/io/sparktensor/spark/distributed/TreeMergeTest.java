package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class TreeMergeTest {
    /** Partials that claim the size of a block are merged four at a time, so these results take one to three rounds. */
    @Test
    void resultsOfVeryDifferentSizesLeaveInTheirOwnRounds() {
        SparkSession spark = TestSessions.local();
        int[] resultOf = IntStream.range(0, 48)
                .map(unit -> unit < 1 ? 0 : unit < 38 ? 1 : unit < 41 ? 2 : 3)
                .toArray();
        List<Parcel> ones = IntStream.range(0, resultOf.length)
                .mapToObj(unit -> new Parcel(unit, 0, Tensor.of(new long[] {1})))
                .toList();
        JavaRDD<Parcel> partials = Sessions.context(spark).parallelize(ones, 16);

        Results sums = new TreeMerge(
                        Settings.of(spark), resultOf.length, unit -> resultOf[unit], TreeMerge.by(Reduction.SUM))
                .merge(new Results(spark, Placement.ranges(resultOf.length, 16), partials), Blocking.BLOCK_ELEMENTS);

        Tensor counts = sums.blocks("counts", 0, DType.INT64, Grid.regular(Shape.of(4), 1))
                .collect("counts");
        assertThat(counts.toLongArray()).containsExactly(1, 37, 3, 7);
        List<List<Integer>> held = sums.parcels().map(Parcel::target).glom().collect();
        for (int partition = 0; partition < held.size(); partition++) {
            assertThat(held.get(partition))
                    .containsExactlyElementsOf(IntStream.of(sums.placement().blocksOf(partition))
                            .boxed()
                            .toList());
        }
    }
}
