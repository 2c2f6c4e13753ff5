package io.sparktensor.jobs.verify;

import io.sparktensor.core.Layout;
import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LocalConformanceTest {
    @Test
    void everyCasePasses() {
        Corpus.assertPass(new LocalForm(), Corpus.all());
    }

    @Test
    void stridedViewsGiveTheResultsOfTheirContiguousCopies() {
        List<Case> cases = Corpus.all().stream()
                .filter(call -> "exact".equals(call.check()) || "close".equals(call.check()))
                .toList();
        for (Layout layout : List.of(Layout.COLUMN_MAJOR, Layout.ROW_MAJOR)) {
            Corpus.assertPass(
                    new LocalForm(),
                    cases.stream().map(call -> strided(call, layout)).toList());
        }
    }

    private static Case strided(Case call, Layout layout) {
        List<Object> arguments = call.arguments().stream()
                .map(argument -> argument instanceof Tensor tensor
                        ? layout.padded(longest(tensor) + 3).copy(tensor)
                        : argument)
                .toList();
        return new Case(
                call.id(),
                call.operator(),
                arguments,
                call.check(),
                call.relativeTolerance(),
                call.absoluteTolerance(),
                call.expected(),
                call.error());
    }

    private static int longest(Tensor tensor) {
        return (int) Arrays.stream(tensor.shape().toArray()).max().orElse(0);
    }
}
