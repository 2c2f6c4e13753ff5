package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TallQr;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Exchange;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.CacheableRdd;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/**
 * The reduction tree of TSQR, on the executors. R factors go up, and each node factors the stack of its children's.
 * Coming down, a node that is given W hands each child its rows of {@code Q W}, so no Q is ever stored.
 *
 * <p>The tree depends on the number and size of the leaves alone. With W goes the R that the parent used, which the
 * child checks against its own: a retry on another kind of processor may have changed it.
 */
final class TsqrTree {
    /** A node stacks about this many elements, 32 MiB. */
    private static final long NODE_ELEMENTS = 1 << 22;

    private static final int LEAST_CHILDREN = 4;
    private static final int MOST_CHILDREN = 256;

    /** The nodes of one level, each a parcel of its children's R factors. */
    private record Level(JavaRDD<Parcel> nodes, int fanIn, Placement children) {}

    private final Deque<Level> fromRoot = new ArrayDeque<>();
    private final JavaRDD<Block> root;

    /**
     * Plans the tree.
     *
     * @param leaves the R of each leaf, as {@link Blocks} orders them
     * @param leafRows the most rows behind a leaf
     */
    TsqrTree(SparkSession spark, JavaRDD<Block> leaves, Placement placement, long leafRows, int columns) {
        JavaRDD<Block> factors = leaves;
        Placement children = placement;
        long rows = Math.max(1, Math.min(leafRows, columns));
        while (children.blockCount() > 1) {
            long elements = rows * Math.max(1, columns);
            int fanIn = (int) Math.max(LEAST_CHILDREN, Math.min(MOST_CHILDREN, NODE_ELEMENTS / elements));
            int count = (children.blockCount() - 1) / fanIn + 1;
            Placement parents = Placement.forLoad(spark, count, children.blockCount() * elements);
            JavaRDD<Parcel> sent =
                    factors.map(child -> new Parcel(child.index() / fanIn, child.index(), child.tensor()));
            JavaRDD<Parcel> nodes = CacheableRdd.rereadable(Exchange.deliver(sent, parents, TsqrTree::gather));
            fromRoot.push(new Level(nodes, fanIn, children));
            factors = nodes.map(node -> new Block(node.target(), TallQr.merge(node.tensors())));
            children = parents;
            rows = Math.min(rows * fanIn, columns);
        }
        root = factors;
    }

    /** Returns the R of all rows, as the only element of one partition. */
    JavaRDD<Block> root() {
        return root;
    }

    /**
     * Returns, in the order of the leaves, a parcel of each leaf's R and W.
     *
     * @param atRoot one partition with one parcel of the root's R and W
     */
    JavaRDD<Parcel> descend(JavaRDD<Parcel> atRoot) {
        JavaRDD<Parcel> messages = atRoot;
        for (Level level : fromRoot) {
            int fanIn = level.fanIn();
            JavaRDD<Parcel> sent = level.nodes().zip(messages).flatMap(pair -> split(pair._1(), pair._2(), fanIn));
            messages = Exchange.sorted(sent, level.children());
        }
        return messages;
    }

    private static Parcel gather(int node, List<Parcel> children) {
        return new Parcel(
                node, 0, children.stream().map(child -> child.tensor(0)).toList());
    }

    private static Iterator<Parcel> split(Parcel node, Parcel message, int fanIn) {
        List<Tensor> parts = TallQr.split(node.tensors(), message.tensor(0), message.tensor(1));
        return IntStream.range(0, parts.size())
                .mapToObj(child -> new Parcel(node.target() * fanIn + child, 0, node.tensor(child), parts.get(child)))
                .iterator();
    }
}
