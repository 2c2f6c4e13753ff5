package io.sparktensor.ops;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OperatorTableTest {
    @Test
    void theMethodsAreCurrent() throws IOException {
        JavaSource.assertEndsWith(
                "arrow-bridge/src/main/java/io/sparktensor/core/OperatorMethods.java",
                "// OperatorTableTest writes the rest of this file from the operator table.",
                MethodsSource.text());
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
