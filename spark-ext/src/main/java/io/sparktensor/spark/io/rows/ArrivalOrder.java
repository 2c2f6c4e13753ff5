package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** Makes a tensor of rows as they come. Each slab becomes a block where it lies, so nothing is shuffled. */
public final class ArrivalOrder {
    private ArrivalOrder() {}

    /** Returns blocks without keys. */
    public static StackedRows of(SurveyedSlabs slabs) {
        Tensor empty = slabs.empty();
        int partitions = slabs.rdd().getNumPartitions();
        long[] cuts = Bands.starts(IntStream.range(0, partitions).boxed().flatMapToLong(slabs::slabRows));
        Shape shape = empty.shape().with(0, cuts[cuts.length - 1]);
        if (shape.count() == 0) {
            return new StackedRows(
                    Blocks.distribute(slabs.spark(), Storage.allocate(empty.dtype(), shape), Grid.whole(shape)),
                    List.of());
        }
        int[] owners = IntStream.range(0, partitions)
                .flatMap(partition -> slabs.slabRows(partition).mapToInt(rows -> partition))
                .toArray();
        Placement placement = Placement.of(owners.length, partitions, slab -> owners[slab]);
        JavaRDD<Block> values = NarrowRdd.over(slabs.rdd(), (partition, inputs) -> {
            Iterator<Integer> numbers =
                    IntStream.of(placement.blocksOf(partition)).iterator();
            return Iterators.map(
                    inputs.open(0, partition),
                    slab -> new Block(numbers.next(), slab.tensor(0).withNames()));
        });
        Grid grid = Grid.whole(shape).withCuts(0, cuts);
        Blocks blocks = Blocks.of(slabs.spark(), slabs.step(), empty.dtype(), grid, placement, values);
        return new StackedRows(blocks.computed(slabs.step()), empty.names());
    }
}
