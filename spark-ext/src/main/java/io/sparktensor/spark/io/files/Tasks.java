package io.sparktensor.spark.io.files;

import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.SparkInternals;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Work on each of some files or parts of files: in tasks, unless it is so little that a job would cost more. */
public final class Tasks {
    /** Files up to this size are read by the driver. */
    public static final long SMALL_BYTES = 4 << 20;

    private static final int FEW_HEADERS = 32;
    private static final int TASKS_PER_CORE = 8;
    private static final ClassTag<Object> ANY = ClassTag$.MODULE$.apply(Object.class);

    private Tasks() {}

    /** A function that tasks can take along. */
    public interface Work<T, R> extends Function<T, R>, Serializable {}

    /** Reads a header or footer of each file. */
    public static <T, R> List<R> headers(SparkSession spark, List<T> files, Work<T, R> work) {
        return map(spark, "read headers", files.size() <= FEW_HEADERS, files, work);
    }

    /** Returns the results in order, or throws the first item's error. Items and results may be records. */
    public static <T, R> List<R> map(SparkSession spark, String step, boolean small, List<T> items, Work<T, R> work) {
        if (small || items.isEmpty()) {
            return items.stream().map(work).toList();
        }
        JavaRDD<byte[]> results =
                each(spark, items, item -> List.of(serialized(work.apply(item))).iterator());
        try {
            return Actions.collect(step, results).stream()
                    .map(bytes -> Tasks.<R>deserialized(bytes))
                    .toList();
        } finally {
            // Until now the results look for the originals of the file accesses that they refer to.
            Reference.reachabilityFence(results);
        }
    }

    /** Returns the RDD of what each item gives, in order. */
    public static <T, R> JavaRDD<R> each(SparkSession spark, List<T> items, Work<T, Iterator<R>> work) {
        int cores = Sessions.context(spark).defaultParallelism();
        int tasks =
                Math.max(1, Math.min(items.size(), Math.max(cores * TASKS_PER_CORE, items.size() / TASKS_PER_CORE)));
        List<T> shipped = List.copyOf(items);
        return NarrowRdd.of(Sessions.context(spark).sc(), tasks, List.of(), (task, inputs) -> {
            long count = shipped.size();
            return Iterators.flatMap(
                    shipped.subList((int) (task * count / tasks), (int) ((task + 1) * count / tasks))
                            .iterator(),
                    work);
        });
    }

    // Spark's Kryo cannot take records, so results travel under Java serialization whatever the session uses.
    private static byte[] serialized(Object value) {
        ByteBuffer buffer = SparkInternals.javaSerializer().serialize(value, ANY);
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the bytes come from a result of this type
    private static <R> R deserialized(byte[] bytes) {
        return (R)
                SparkInternals.javaSerializer().deserialize(ByteBuffer.wrap(bytes), Tasks.class.getClassLoader(), ANY);
    }
}
