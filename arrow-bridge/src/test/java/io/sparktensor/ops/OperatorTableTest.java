package io.sparktensor.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.TensorOperators;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class OperatorTableTest {
    /** These are a part of another method's result. */
    private static final Set<String> WITHOUT_A_METHOD =
            Set.of("histogramdd_from_bin_cts", "histogramdd_from_bin_tensors");

    @Test
    void everyOperatorHasAMethod() {
        Set<String> methods = Arrays.stream(TensorOperators.class.getMethods())
                .map(Method::getName)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        assertThat(Operators.all())
                .filteredOn(operator -> !operator.summary().startsWith("The same as `"))
                .extracting(Operator::name)
                .filteredOn(name -> !WITHOUT_A_METHOD.contains(name) && !methods.contains(name.replace("_", "")))
                .isEmpty();
    }

    @Test
    void theReferencePageIsCurrent() throws IOException {
        Path page = Path.of(System.getProperty("project.root"), "docs", "operators.md");
        if (Boolean.getBoolean("docs.write")) {
            Files.writeString(page, ReferencePage.text());
        }
        assertThat(page)
                .as("rewrite it by running this test with -Ddocs.write=true")
                .hasContent(ReferencePage.text());
    }
}
