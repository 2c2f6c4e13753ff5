package io.sparktensor.jobs.formula;

import io.sparktensor.core.OperatorInfo;
import io.sparktensor.core.TensorException;
import java.util.List;
import java.util.stream.IntStream;

/** What an operator with several outputs returns. */
record Outputs(OperatorInfo operator, List<Object> values) {
    Object named(String name) {
        List<String> names = operator.outputs();
        return IntStream.range(0, names.size())
                .filter(position -> names.get(position).equalsIgnoreCase(name))
                .mapToObj(values::get)
                .findFirst()
                .orElseThrow(() -> Values.mistake("%s has the outputs %s, and no '%s'", operator.name(), names, name));
    }

    TensorException ambiguous() {
        return Values.mistake(
                "%s has the outputs %s; pick one, as in %s(...).%s",
                operator.name(),
                operator.outputs(),
                operator.name(),
                operator.outputs().get(0));
    }
}
