package io.sparktensor.jobs.verify;

import io.sparktensor.jobs.Cli;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistributedConformanceTest {
    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void aSampleOfEachOperatorPasses(long blockSize) {
        Corpus.assertPass(new DistributedForm(Cli.spark(), blockSize), Corpus.sample(2, blockSize));
    }

    @Test
    void aSampleOfEachOperatorPassesWithoutTheSingleTaskShortcut() {
        Corpus.assertPass(new DistributedForm(withoutShortcut(), 3), Corpus.sample(1, 1));
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void everyCasePasses(long blockSize) {
        Corpus.assertPass(new DistributedForm(Cli.spark(), blockSize), Corpus.all());
    }

    @Tag("long")
    @Test
    void everyCasePassesWithoutTheSingleTaskShortcut() {
        Corpus.assertPass(new DistributedForm(withoutShortcut(), 3), Corpus.all());
    }

    private static SparkSession withoutShortcut() {
        SparkSession spark = Cli.spark().newSession();
        spark.conf().set("spark.tensor.singleTaskBytes", 0);
        return spark;
    }
}
