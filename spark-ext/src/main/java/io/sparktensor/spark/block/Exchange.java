package io.sparktensor.spark.block;

import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Failure;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.Tuple2;

/**
 * The library's shuffle: parcels go to the partition of their target block.
 *
 * <p>A user's error in a sending task is mailed to every partition, and thrown by whoever reads there. So it reaches
 * {@link Actions#collect} without one failed task, which Spark would log and retry in vain.
 */
public final class Exchange {
    /** Makes something of the parcels for one target, which come in ascending order of sender. */
    public interface Receiver<T> extends Serializable {
        T receive(int target, List<Parcel> parcels);
    }

    private Exchange() {}

    /**
     * Calls a receiver once for each block of a placement, in ascending order, also where nothing has arrived. A task
     * holds all the parcels of its partition, so senders must bound what one partition gets.
     */
    public static <T> JavaRDD<T> deliver(JavaRDD<Parcel> parcels, Placement targets, Receiver<T> receiver) {
        return NarrowRdd.over(
                unordered(parcels, targets),
                (partition, inputs) -> received(inputs.open(0, partition), targets.blocksOf(partition), receiver));
    }

    /**
     * As {@link #deliver}, for parcels that lie in as many partitions, and mostly in the right one already. Only the others
     * are shuffled. The parcels are read twice, so a job caches them.
     */
    public static <T> JavaRDD<T> deliverMostlyInPlace(
            JavaRDD<Parcel> parcels, Placement targets, Receiver<T> receiver) {
        JavaRDD<Parcel> leaving = NarrowRdd.over(
                parcels,
                (partition, inputs) -> Iterators.filter(
                        inputs.open(0, partition), parcel -> targets.partitionOf(parcel.target()) != partition));
        List<NarrowRdd.Parent<Parcel>> parents =
                List.of(NarrowRdd.Parent.oneToOne(parcels), NarrowRdd.Parent.oneToOne(unordered(leaving, targets)));
        return NarrowRdd.of(parcels.context(), targets.numPartitions(), parents, (partition, inputs) -> {
            Iterator<Parcel> all = Iterators.flatMap(
                    List.of(1, 0).iterator(),
                    parent -> Iterators.filter(
                            inputs.open(parent, partition),
                            parcel -> targets.partitionOf(parcel.target()) == partition));
            return received(all, targets.blocksOf(partition), receiver);
        });
    }

    private static <T> Iterator<T> received(Iterator<Parcel> parcels, int[] targets, Receiver<T> receiver) {
        Map<Integer, List<Parcel>> arrived = new HashMap<>();
        parcels.forEachRemaining(parcel -> arrived.computeIfAbsent(parcel.target(), target -> new ArrayList<>())
                .add(parcel));
        return Iterators.map(targets, target -> {
            List<Parcel> own = Objects.requireNonNullElseGet(arrived.remove(target), ArrayList::new);
            own.sort(Comparator.comparingLong(Parcel::sender));
            return receiver.receive(target, own);
        });
    }

    /** Returns the parcels of each partition in ascending order of target and sender, under the same bound. */
    public static JavaRDD<Parcel> sorted(JavaRDD<Parcel> parcels, Placement targets) {
        JavaRDD<List<Parcel>> delivered = CacheableRdd.rereadable(deliver(parcels, targets, (target, own) -> own));
        return CacheableRdd.rereadable(NarrowRdd.flatMap(delivered, List::iterator));
    }

    /** Returns the parcels of each partition as they arrive, one at a time, in an order that nothing may depend on. */
    public static JavaRDD<Parcel> unordered(JavaRDD<Parcel> parcels, Placement targets) {
        JavaRDD<Tuple2<Integer, Object>> addressed =
                NarrowRdd.over(parcels, (partition, inputs) -> new Outbox(() -> inputs.open(0, partition), targets));
        ShuffledRDD<Integer, Object, Object> shuffled = new ShuffledRDD<>(
                addressed.rdd(),
                new HashPartitioner(targets.numPartitions()),
                NarrowRdd.objectTag(),
                NarrowRdd.objectTag(),
                NarrowRdd.objectTag());
        return CacheableRdd.rereadable(
                NarrowRdd.map(shuffled.setSerializer(new ParcelSerializer()).toJavaRDD(), mail -> {
                    if (mail._2() instanceof Failure failure) {
                        throw failure.toException();
                    }
                    return (Parcel) mail._2();
                }));
    }

    /** A task's parcels under their partition numbers, and after a user's error that error for every partition. */
    private static final class Outbox implements Iterator<Tuple2<Integer, Object>> {
        private final Placement targets;
        private final Deque<Tuple2<Integer, Object>> ready = new ArrayDeque<>();
        private Iterator<Parcel> parcels;

        Outbox(Supplier<Iterator<Parcel>> opener, Placement targets) {
            this.targets = targets;
            this.parcels = Iterators.flatMap(List.of(opener).iterator(), Supplier::get);
        }

        @Override
        public boolean hasNext() {
            try {
                if (ready.isEmpty() && parcels.hasNext()) {
                    Parcel parcel = parcels.next();
                    ready.add(new Tuple2<>(targets.partitionOf(parcel.target()), parcel));
                }
            } catch (RuntimeException e) {
                Failure failure = Failure.of(e);
                if (!failure.isPermanent()) {
                    throw e;
                }
                parcels = Collections.emptyIterator();
                for (int partition = 0; partition < targets.numPartitions(); partition++) {
                    ready.add(new Tuple2<>(partition, failure));
                }
            }
            return !ready.isEmpty();
        }

        @Override
        public Tuple2<Integer, Object> next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return ready.remove();
        }
    }
}
