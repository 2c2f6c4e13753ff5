package io.sparktensor.jobs.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.jspecify.annotations.Nullable;

/** How a job ended, for those who cannot see its exit code: spark-submit hides it in cluster mode. */
record Status(
        String command,
        int exitCode,
        String summary,
        @Nullable String error) {
    void write(String file, Map<String, String> settings) throws IOException {
        ObjectNode json = new ObjectMapper()
                .createObjectNode()
                .put("command", command)
                .put("exitCode", exitCode)
                .put("finished", Instant.now().toString())
                .put("summary", summary)
                .put("error", error);
        SparkConf conf = new SparkConf();
        settings.forEach(conf::set);
        new TextFiles(SparkHadoopUtil.get().newConfiguration(conf)).write(file, json.toPrettyString() + "\n");
    }
}
