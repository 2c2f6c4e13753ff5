package io.sparktensor.core;

/**
 * Every operator, as a method with PyTorch's name in Java's case. Most are in {@link OperatorMethods}; the other
 * interfaces have the records of results, and the methods whose parameters differ from their operator's. Not meant to be implemented outside this library.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface TensorOperators<T>
        extends ComparisonMethods<T>,
                ArithmeticMethods<T>,
                OperatorMethods<T>,
                ReductionMethods<T>,
                IndexingMethods<T>,
                LayoutMethods<T>,
                StatisticsMethods<T>,
                SolverMethods<T>,
                DecompositionMethods<T> {}
