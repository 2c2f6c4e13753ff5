package io.sparktensor.jobs.verify;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.List;

/** Runs calls on local tensors. */
final class LocalForm implements Form {
    @Override
    public List<Outcome> run(List<Case> cases) {
        Tensor receiver = Tensor.zeros(DType.BOOL);
        return cases.stream()
                .map(call -> Outcome.of(
                        () -> receiver.call(call.operator(), call.arguments().toArray())))
                .toList();
    }
}
