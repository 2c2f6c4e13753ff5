package io.sparktensor.spark.block;

import io.sparktensor.spark.runtime.Sessions;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.Partitioner;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Which partition holds each block. As a partitioner, it takes block numbers for keys. Partitions may be empty. */
public final class Placement extends Partitioner {
    /** What a default partition holds at most: eight default blocks, which a task can keep in memory. */
    public static final int PARTITION_ELEMENTS = 8 * Blocking.BLOCK_ELEMENTS;

    private static final long serialVersionUID = 1;

    private final int partitions;
    private final int[] table;

    private Placement(int partitions, int[] table) {
        this.partitions = partitions;
        this.table = table;
    }

    /** Returns the placement that a function from block to partition gives. */
    public static Placement of(int blocks, int partitions, IntUnaryOperator partitionOf) {
        int[] table = new int[blocks];
        Arrays.setAll(table, partitionOf);
        return new Placement(partitions, table);
    }

    /** Returns the default for a grid: ranges of blocks, at least one for each core. */
    public static Placement standard(SparkSession spark, Grid grid) {
        return forLoad(spark, grid.blockCount(), grid.shape().count());
    }

    /** Returns ranges of blocks whose tasks share the work on so many elements. */
    public static Placement forLoad(SparkSession spark, int blocks, long elements) {
        long cores = Sessions.context(spark).defaultParallelism();
        long waves = Math.max(0, elements - 1) / PARTITION_ELEMENTS / cores + 1;
        return ranges(blocks, (int) Math.min(blocks, waves * cores));
    }

    /** Returns ranges of blocks with nearly equal loads, given the positive number of elements behind each block. */
    public static Placement forLoads(SparkSession spark, long[] loads) {
        long[] before = new long[loads.length + 1];
        Arrays.setAll(before, block -> block == 0 ? 0 : before[block - 1] + loads[block - 1]);
        long total = before[loads.length];
        int partitions = forLoad(spark, loads.length, total).partitions;
        return of(loads.length, partitions, block -> (int) ((double) before[block] * partitions / total));
    }

    /** Returns these blocks and partitions, and after them those of another placement. */
    public Placement followedBy(Placement other) {
        return of(
                table.length + other.table.length,
                partitions + other.partitions,
                block -> block < table.length ? table[block] : partitions + other.table[block - table.length]);
    }

    /** Returns contiguous ranges of nearly equal length. */
    public static Placement ranges(int blocks, int partitions) {
        return of(blocks, partitions, block -> (int) ((long) block * partitions / blocks));
    }

    /** Deals the blocks of a matrix to a mesh of partitions, which are numbered row by row, as ScaLAPACK does. */
    public static Placement blockCyclic(Grid matrix, int meshRows, int meshColumns) {
        return of(
                matrix.blockCount(),
                meshRows * meshColumns,
                block ->
                        matrix.segmentOf(block, 0) % meshRows * meshColumns + matrix.segmentOf(block, 1) % meshColumns);
    }

    /** Returns the placement of new blocks that each lie with one of these, without the partitions that get none. */
    public Placement following(int[] blocks) {
        int[] used =
                Arrays.stream(blocks).map(this::partitionOf).sorted().distinct().toArray();
        return of(blocks.length, Math.max(1, used.length), i -> Arrays.binarySearch(used, table[blocks[i]]));
    }

    public int blockCount() {
        return table.length;
    }

    public int partitionOf(int block) {
        return table[block];
    }

    /** Returns the blocks of a partition, in ascending order. */
    public int[] blocksOf(int partition) {
        return IntStream.range(0, table.length)
                .filter(block -> table[block] == partition)
                .toArray();
    }

    @Override
    public int numPartitions() {
        return partitions;
    }

    @Override
    public int getPartition(Object block) {
        return table[(Integer) block];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Placement placement
                && partitions == placement.partitions
                && Arrays.equals(table, placement.table);
    }

    @Override
    public int hashCode() {
        return 31 * partitions + table.length;
    }
}
