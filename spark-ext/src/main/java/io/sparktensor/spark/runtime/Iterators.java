package io.sparktensor.spark.runtime;

import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import scala.jdk.javaapi.CollectionConverters;

/** Lazy iterators, so that a task holds one block at a time. A stream's iterator would buffer what it flattens. */
public final class Iterators {
    private Iterators() {}

    public static <T> Iterator<T> map(int[] numbers, IntFunction<T> function) {
        return map(Arrays.stream(numbers).iterator(), function::apply);
    }

    public static <I, T> Iterator<T> map(Iterator<I> elements, Function<I, T> function) {
        return CollectionConverters.asJava(
                CollectionConverters.asScala(elements).map(function::apply));
    }

    public static <T> Iterator<T> filter(Iterator<T> elements, Predicate<T> kept) {
        return CollectionConverters.asJava(
                CollectionConverters.asScala(elements).filter(kept::test));
    }

    public static <I, T> Iterator<T> flatMap(Iterator<I> elements, Function<I, Iterator<T>> function) {
        return CollectionConverters.asJava(CollectionConverters.asScala(elements)
                .flatMap(element -> CollectionConverters.asScala(function.apply(element))));
    }
}
