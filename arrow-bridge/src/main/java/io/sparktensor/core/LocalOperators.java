package io.sparktensor.core;

import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** How a {@link Tensor} reaches the operator table, which is built on this package and so cannot be imported here. */
public abstract class LocalOperators {
    private static final class Holder {
        static final LocalOperators INSTALLED = ServiceLoader.load(
                        LocalOperators.class, LocalOperators.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("the jar has lost its META-INF/services entries"));
    }

    static LocalOperators installed() {
        return Holder.INSTALLED;
    }

    /** Runs an operator on local tensors and returns its outputs. */
    public abstract List<Object> call(String operator, @Nullable Object[] arguments);

    public abstract LazyTensor lazy(Tensor tensor);

    public abstract List<OperatorInfo> operators();
}
