package io.sparktensor.spark.runtime;

import io.sparktensor.core.TensorException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;

/**
 * Runs Spark jobs the library's way: named in the UI, with nothing computed twice, and with a user's error thrown as the
 * {@link TensorException} that it is.
 */
public final class Actions {
    private static final String DESCRIPTION = "spark.job.description";
    private static final String PREFIX = "spark-tensor: ";

    private Actions() {}

    /** Runs code that starts jobs, in which each of the given RDDs is computed once. */
    public static <T> T run(String description, List<? extends JavaRDD<?>> results, Supplier<T> jobs) {
        try (Reuse unused = Reuse.among(results)) {
            return described(results.get(0).context(), description, jobs);
        }
    }

    /** Runs code that starts jobs under a description, which follows the one that the caller has set, if any. */
    public static <T> T described(SparkContext context, String description, Supplier<T> jobs) {
        String outer = context.getLocalProperty(DESCRIPTION);
        context.setJobDescription(outer == null ? PREFIX + description : outer + " > " + description);
        try {
            return jobs.get();
        } catch (Exception e) { // Scala throws the checked SparkException undeclared.
            Optional<TensorException> mistake = TensorException.within(e);
            if (mistake.isPresent()) {
                throw mistake.get();
            }
            throw e;
        } finally {
            context.setJobDescription(outer);
        }
    }

    /**
     * Collects an RDD in partition order. A user's error does not fail its task, which Spark would log and retry in
     * vain: it comes back as a result, and that of the first partition is thrown.
     */
    @SuppressWarnings("unchecked") // all that is not a failure is an element
    public static <T> List<T> collect(String description, JavaRDD<T> rdd) {
        JavaRDD<Object> attempts = NarrowRdd.over(rdd, (partition, inputs) -> {
            List<Object> elements = new ArrayList<>();
            try {
                inputs.open(0, partition).forEachRemaining(elements::add);
            } catch (RuntimeException e) {
                return List.<Object>of(Failure.of(e)).iterator();
            }
            return elements.iterator();
        });
        List<Object> results = run(description, List.of(attempts), attempts::collect);
        for (Object result : results) {
            if (result instanceof Failure failure) {
                throw failure.toException();
            }
        }
        return (List<T>) results;
    }

    /** Computes RDDs in one job and keeps nothing of them, which fills the cache of those that are persisted. */
    public static void compute(String description, List<? extends JavaRDD<?>> rdds) {
        collect(
                description,
                NarrowRdd.union(rdds.stream().map(rdd -> drained(rdd)).toList()));
    }

    private static <T> JavaRDD<Boolean> drained(JavaRDD<T> rdd) {
        return rdd.mapPartitions(elements -> {
            elements.forEachRemaining(element -> {});
            return Collections.emptyIterator();
        });
    }
}
