package io.sparktensor.core;

/**
 * A local tensor whose elementwise operators wait, to run as one pass without temporaries. It is also how PyTorch's
 * {@code out=} and in-place forms are written:
 *
 * <pre>{@code
 * Tensor y = x.lazy().mul(2).add(b).tanh().evaluate();
 * x.lazy().addcmul(a, b, 1).into(x);   // x.addcmul_(a, b)
 * }</pre>
 */
public interface LazyTensor extends TensorOperators<LazyTensor> {
    /** Computes the elements. */
    Tensor evaluate();

    /**
     * Computes the elements into the storage of a tensor of the same shape, which may be an input or overlap one, and
     * returns that tensor. Every view of its array sees the change; an error leaves it as it was. As in PyTorch, the
     * dtype may differ unless floats would become integers, or numbers bools.
     */
    Tensor into(Tensor target);
}
