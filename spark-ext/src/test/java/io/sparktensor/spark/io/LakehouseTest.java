package io.sparktensor.spark.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.TensorReader;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Delta and Iceberg through their real runtimes, which the Maven property {@code lakehouse} adds. */
@EnabledIfSystemProperty(named = "lakehouse", matches = "true")
class LakehouseTest {
    @TempDir
    static Path folder;

    private final SparkSession spark = TestSessions.with(
            "local[2]",
            Map.of(
                    "spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension",
                    "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                    "spark.databricks.delta.snapshotPartitions", "1",
                    "spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog",
                    "spark.sql.catalog.lake.type", "hadoop",
                    "spark.sql.catalog.lake.warehouse", folder.toString()));
    private final TensorReader reader = TensorReader.on(spark);

    /** Leaves the ids 2 to 9 but 5, in files beside which lie replaced ones. */
    private void fill(String table) {
        String rows = " SELECT id, array(float(id), float(-id)), int(id / 6) FROM ";
        spark.sql("INSERT INTO " + table + rows + "range(0, 4, 1, 1)");
        spark.sql("INSERT OVERWRITE " + table + rows + "range(2, 10, 1, 1)");
        spark.sql("DELETE FROM " + table + " WHERE id = 5");
    }

    private void check(String path) {
        Tensor ids = Tensor.of(new long[] {2, 3, 4, 6, 7, 8, 9}, 7, 1);
        Tensor values = ids.mul(Tensor.of(new float[] {1, -1}));
        DistributedTensor keyed = reader.key("id").read(path);
        assertThat(keyed.collect()).isEqualTo(values);
        assertThat(keyed.sum(1)
                        .toColumn("id", "sum")
                        .selectExpr("sum(id)")
                        .first()
                        .getLong(0))
                .isEqualTo(39);
        assertThat(reader.read(path + "#v").collect()).isEqualTo(values);
        assertThat(reader.columns("id", "part").read(path).collect().narrow(1, 0, 1))
                .isEqualTo(ids);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void delta(boolean deletionVectors) {
        String name = "delta_" + deletionVectors;
        String path = folder.resolve(name).toString();
        spark.sql(
                "CREATE TABLE %s (id BIGINT, v ARRAY<FLOAT>, part INT) USING delta PARTITIONED BY (part) LOCATION '%s' TBLPROPERTIES (delta.enableDeletionVectors = %s)"
                        .formatted(name, path, deletionVectors));
        fill(name);
        check(path);
        check("table:" + name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"copy-on-write", "merge-on-read"})
    void iceberg(String mode) throws IOException {
        String name = mode.replace('-', '_');
        spark.sql(
                "CREATE TABLE lake.db.%s (id BIGINT, v ARRAY<FLOAT>, part INT) USING iceberg PARTITIONED BY (part) TBLPROPERTIES ('write.delete.mode' = '%s')"
                        .formatted(name, mode));
        fill("lake.db." + name);
        Path table = folder.resolve("db").resolve(name);
        check("table:lake.db." + name);
        check(table.toString());
        String version = Files.readString(table.resolve("metadata/version-hint.text"));
        check(table + "/metadata/v" + version + ".metadata.json");
    }
}
