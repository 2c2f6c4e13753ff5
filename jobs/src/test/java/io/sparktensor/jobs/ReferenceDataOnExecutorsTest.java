package io.sparktensor.jobs;

import io.sparktensor.spark.TestSessions;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;

@Tag("long")
class ReferenceDataOnExecutorsTest extends ReferenceDataTest {
    @Override
    SparkSession spark() {
        return TestSessions.cluster();
    }
}
