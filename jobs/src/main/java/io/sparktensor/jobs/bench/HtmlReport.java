package io.sparktensor.jobs.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.StringSubstitutor;

/** A page of plots that needs no network: it carries the plotting library, Apache ECharts. */
final class HtmlReport {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

    private HtmlReport() {}

    static String render(String setting, List<Comparison> comparisons) throws IOException {
        ArrayNode measurements = JsonNodeFactory.instance.arrayNode();
        comparisons.forEach(comparison -> measurements.addAll(comparison.json()));
        Map<String, String> parts = Map.of(
                "setting", StringEscapeUtils.escapeHtml4(setting),
                "measurements", measurements.toString().replace("<", "\\u003c"), // so that no text ends the script
                "echarts", resource(ECHARTS));
        return new StringSubstitutor(parts).setDisableSubstitutionInValues(true).replace(resource("report.html"));
    }

    static String resource(String name) throws IOException {
        return IOUtils.toString(Objects.requireNonNull(HtmlReport.class.getResource(name), name), UTF_8);
    }
}
