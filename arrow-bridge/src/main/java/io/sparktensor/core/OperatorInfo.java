package io.sparktensor.core;

import java.util.List;

/**
 * What {@link TensorValue#call} takes and gives for one operator.
 *
 * @param signature for instance {@code add(self, other, alpha=1)}
 * @param outputs PyTorch's name for each output
 */
public record OperatorInfo(
        String name, String signature, String summary, List<Parameter> parameters, List<String> outputs) {
    /** One parameter, and whether it always takes one tensor. */
    public record Parameter(String name, boolean isTensor, boolean required) {}

    /** Returns every operator, family by family. */
    public static List<OperatorInfo> all() {
        return LocalOperators.installed().operators();
    }
}
