package io.sparktensor.ops;

/** How an operator spreads over the blocks of a distributed tensor. */
public enum Distribution {
    /** Each element alone, fused with its neighbours in a chain. */
    ELEMENTWISE,
    /** Partial results for each block, merged in a fixed tree. */
    REDUCTION,
    /** Indices and values travel to the blocks that they address. */
    ROUTING,
    /** Blocks count what they keep, then hand it over in row-major order. */
    COMPACTION,
    /** Running totals or an order along an axis. */
    SCAN,
    /** Elements only move. */
    LAYOUT,
    /** Drawn by global position, so that a seed gives one result whatever the blocking. */
    RANDOM,
    /** Batches of matrices block by block; one large matrix by a distributed algorithm. */
    MATRIX
}
