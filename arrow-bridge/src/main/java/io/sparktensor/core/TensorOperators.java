package io.sparktensor.core;

/**
 * Every operator, as a method with PyTorch's name in Java's case. Aliases and rarer options are reached through
 * {@link #call}. Not meant to be implemented outside this library.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface TensorOperators<T>
        extends ComparisonMethods<T>,
                ArithmeticMethods<T>,
                FunctionMethods<T>,
                ReductionMethods<T>,
                IndexingMethods<T>,
                LayoutMethods<T>,
                StatisticsMethods<T>,
                SolverMethods<T>,
                DecompositionMethods<T> {}
