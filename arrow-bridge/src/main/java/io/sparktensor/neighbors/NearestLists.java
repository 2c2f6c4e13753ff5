package io.sparktensor.neighbors;

import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * For each of some queries, the k least pairs of a distance and a point's number among those offered. Equal distances
 * go by number, so the outcome does not depend on the order of the offers.
 */
public final class NearestLists {
    private final int queries;
    private final int k;

    /** Each query's k places are a heap with the worst pair on top. */
    private final double[] distances;

    private final long[] points;

    public NearestLists(int queries, int k) {
        this.queries = queries;
        this.k = k;
        this.distances = new double[Math.multiplyExact(queries, k)];
        this.points = new long[distances.length];
        Arrays.fill(distances, Double.POSITIVE_INFINITY);
        Arrays.fill(points, Long.MAX_VALUE);
    }

    /** Offers all pairs of what {@link #sorted} gave for the same queries. */
    public void offerAll(List<Tensor> lists) {
        double[] offered = lists.get(0).toDoubleArray();
        long[] numbers = lists.get(1).toLongArray();
        for (int i = 0; i < offered.length; i++) {
            offer(i / k, offered[i], numbers[i]);
        }
    }

    /** Returns the float64 distances and the int64 numbers, each query's ascending in a row. Ends the offers. */
    public List<Tensor> sorted() {
        for (int top = 0; top < distances.length; top += k) {
            for (int size = k - 1; size > 0; size--) {
                double distance = distances[top + size];
                long point = points[top + size];
                distances[top + size] = distances[top];
                points[top + size] = points[top];
                replaceTop(top, size, distance, point);
            }
        }
        return List.of(Tensor.of(distances, queries, k), Tensor.of(points, queries, k));
    }

    /** Returns the distance beyond which an offer is in vain. */
    double worst(int query) {
        return distances[query * k];
    }

    void offer(int query, double distance, long point) {
        if (isAfter(query * k, distance, point)) {
            replaceTop(query * k, k, distance, point);
        }
    }

    private boolean isAfter(int place, double distance, long point) {
        return distances[place] > distance || (distances[place] == distance && points[place] > point);
    }

    private void replaceTop(int top, int size, double distance, long point) {
        int hole = 0;
        for (int child = 1; child < size; child = 2 * hole + 1) {
            if (child + 1 < size && isAfter(top + child + 1, distances[top + child], points[top + child])) {
                child++;
            }
            if (!isAfter(top + child, distance, point)) {
                break;
            }
            distances[top + hole] = distances[top + child];
            points[top + hole] = points[top + child];
            hole = child;
        }
        distances[top + hole] = distance;
        points[top + hole] = point;
    }
}
