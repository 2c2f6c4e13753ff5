package io.sparktensor.spark.catalyst;

import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Between Scala's sequences and Java's lists. */
final class Seqs {
    private Seqs() {}

    static <T> List<T> list(Seq<T> items) {
        return CollectionConverters.asJava(items);
    }

    static <T> Seq<T> of(List<T> items) {
        return CollectionConverters.asScala(items).toVector();
    }
}
