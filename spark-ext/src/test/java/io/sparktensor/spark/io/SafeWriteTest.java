package io.sparktensor.spark.io;

import static io.sparktensor.arrow.SampleTensors.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Mllib;
import io.sparktensor.spark.TensorFormat;
import io.sparktensor.spark.TensorReader;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A write leaves the old output or the whole new one. */
class SafeWriteTest {
    private static final Tensor OLD = counting(DType.INT32, 2, 2);
    private static final Tensor NEW = counting(DType.FLOAT64, 4, 3);

    private SparkSession spark = TestSessions.local();

    @TempDir
    Path folder;

    /** A local disk that behaves as an object store does: it cannot rename. */
    public static final class NoRename extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("norename:///");
        }

        @Override
        public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to) {
            throw new UnsupportedOperationException("rename");
        }
    }

    /** A local disk that stops taking anything called t.parquet, as one that has failed between two renames. */
    public static final class Stuck extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("stuck:///");
        }

        @Override
        public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to) throws IOException {
            return !to.getName().equals("t.parquet") && super.rename(from, to);
        }
    }

    /** Takes a name with or without the scheme of {@link NoRename} or {@link Stuck}. */
    private String path(String name) {
        spark.conf().set("fs.norename.impl", NoRename.class.getName());
        spark.conf().set("fs.stuck.impl", Stuck.class.getName());
        return name.replaceFirst("^(norename:|stuck:)?", "$1" + Matcher.quoteReplacement(folder + "/"));
    }

    private TensorWriter replacing() {
        return TensorWriter.on(spark).overwrite(true);
    }

    private DistributedTensor failingInItsLastBlock() {
        return Tensors.distribute(spark, NEW, 1, 3).mapBlocks((block, origin) -> {
            if (origin[0] == 3) {
                throw new IllegalStateException("the task dies");
            }
            return block;
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.npy", "a.tensor", "a.zarr#x", "norename:a.npy", "norename:a.tensor", "stuck:a.zarr"})
    void aFailedWriteChangesNothingAndAGoodOneReplacesAll(String name) {
        String path = path(name);
        replacing().write(Tensors.distribute(spark, OLD), path);
        List<Path> before = TestFiles.below(folder);
        assertThatThrownBy(() -> TensorWriter.on(spark).write(Tensors.distribute(spark, NEW), path))
                .hasMessageContaining("--overwrite");
        assertThatThrownBy(() -> replacing().write(failingInItsLastBlock(), path))
                .hasMessageContaining("the task dies");
        assertThat(TestFiles.below(folder)).isEqualTo(before);
        assertThat(TestFiles.whole(TensorReader.on(spark).open(path))).isEqualTo(OLD);
        replacing().write(Tensors.read(spark, path).mul(2), path);
        assertThat(TestFiles.whole(TensorReader.on(spark).open(path))).isEqualTo(OLD.mul(2));
        assertThat(TestFiles.below(folder)).hasSameSizeAs(before);
    }

    @Test
    void noOutputOfSeveralAppearsBeforeAll() {
        Map<String, DistributedTensor> outputs =
                new TreeMap<>(Map.of("a", Tensors.distribute(spark, OLD), "b", failingInItsLastBlock()));
        assertThatThrownBy(() -> replacing().writeAll(outputs, path("out"))).hasMessageContaining("the task dies");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aTableAppearsWithItsTensorsAndReplacesOnlyATable() {
        Map<String, Dataset<Row>> tables = Map.of("t", spark.range(0, 3, 1, 1).toDF());
        assertThatThrownBy(() -> replacing().writeAll(Map.of("a", failingInItsLastBlock()), tables, path("out")))
                .hasMessageContaining("the task dies");
        assertThat(folder).isEmptyDirectory();
        assertThat(replacing().writeAll(Map.of("a", Tensors.distribute(spark, OLD)), tables, path("out")))
                .containsExactly(path("out/a.npy"), path("out/t.parquet"));
        assertThatThrownBy(() -> TensorWriter.on(spark).writeAll(Map.of(), tables, path("out")))
                .hasMessageContaining("--overwrite");
        assertThatThrownBy(() -> replacing().check(path("out/t.parquet"))).hasMessageContaining("never replaced");
        assertThatThrownBy(() ->
                        replacing().format(TensorFormat.PARQUET).checkAll(List.of("u"), List.of("u"), path("out")))
                .hasMessageContaining("both a tensor and a table");
        TestFiles.save(folder.resolve("out/t.parquet/notes.txt"), "mine");
        assertThatThrownBy(() -> replacing().writeAll(Map.of(), tables, path("out")))
                .hasMessageContaining("never replaced");
    }

    @Test
    void anOldOutputThatCannotBeMovedBackIsKeptAndNamed() {
        spark.conf().set("fs.stuck.impl", Stuck.class.getName());
        TestFiles.save(folder.resolve("t.parquet/part-0.parquet"), "old");
        Throwable failure = catchThrowable(() -> replacing()
                .writeAll(Map.of(), Map.of("t", spark.range(0, 3, 1, 1).toDF()), "stuck:" + folder));
        assertThat(TestFiles.below(folder)).singleElement().satisfies(kept -> {
            assertThat(kept).hasContent("old");
            assertThat(failure).hasMessageContaining("kept as stuck:" + kept.getParent());
        });
    }

    @Test
    void aFolderOfTheUsersIsNeverReplaced() {
        replacing().write(Tensors.distribute(spark, OLD), path("a.tensor"));
        for (String name : List.of("a.tensor", "b.npy")) {
            String notes = TestFiles.save(folder.resolve(name).resolve("notes.txt"), "mine");
            assertThatThrownBy(() -> replacing().write(Tensors.distribute(spark, NEW), path(name)))
                    .hasMessageContaining("never replaced");
            assertThat(Path.of(notes)).hasContent("mine");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "csv", "mtx", "arrow", "parquet", "safetensors"})
    void anAlteredShardIsNamed(String format) throws IOException {
        String path = path("norename:a." + format);
        replacing().write(Tensors.distribute(spark, NEW, 2, 3), path);
        Path shard = TestFiles.below(folder).get(2);
        byte[] original = Files.readAllBytes(shard);
        for (int at : new int[] {0, original.length / 2, original.length - 2}) {
            byte[] altered = original.clone();
            altered[at] ^= 1;
            Files.write(shard, altered);
            assertThatThrownBy(() -> Tensors.read(spark, path).collect())
                    .hasMessageContainingAll("part-000001", "altered");
        }
        assertThatThrownBy(() -> spark.read().format("tensor").load(path).collect())
                .hasMessageContaining("altered");
    }

    @ParameterizedTest
    @CsvSource({"NPY, NPY", "NPY, TENSOR", "TENSOR, TENSOR", "TENSOR, NPY", "ZARR, ZARR", "ZARR2, TENSOR"})
    void anOverwriteKeepsPermissions(TensorFormat before, TensorFormat after) throws IOException {
        replacing().format(before).write(Tensors.distribute(spark, OLD), path("a"));
        for (Path file : TestFiles.below(folder)) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        }
        String root = folder.toString();
        DistributedTensor watching = Tensors.distribute(spark, NEW).mapBlocks((block, origin) -> {
            for (File staging : new File(root).listFiles((parent, name) -> name.startsWith(".spark-tensor-"))) {
                assertThat(mode(staging.toPath())).isEqualTo("rwx------");
            }
            return block;
        });
        replacing().format(after).write(watching, path("a"));
        assertThat(TestFiles.below(folder))
                .isNotEmpty()
                .allMatch(file -> mode(file).equals("rw-------"));
        assertThat(TestFiles.whole(TensorReader.on(spark).open(path("a")))).isEqualTo(NEW);
    }

    private static String mode(Path file) {
        try {
            return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"out", "norename:out"})
    void aRunIsReplacedWholeAndNothingElseIs(String name) throws IOException {
        DistributedTensor x = Tensors.distribute(spark, OLD);
        replacing().writeAll(Map.of("U", x, "S", x, "edited", x), path(name));
        TensorWriter.on(spark).writeAll(Map.of("other", x), path(name));
        replacing().write(x.mul(2), path(name + "/edited.npy"));
        TestFiles.save(folder.resolve("out/mean.npy"), "mine");

        assertThatThrownBy(() -> TensorWriter.on(spark).writeAll(Map.of("S", x), path(name)))
                .hasMessageContaining("--overwrite");
        replacing().writeAll(Map.of("S", x), path(name));
        assertThat(folder.resolve("out").toFile().list())
                .containsExactlyInAnyOrder("S.npy", "edited.npy", "mean.npy", "other.npy", ".spark-tensor-runs.json");
    }

    private static final CyclicBarrier BOTH_WRITING = new CyclicBarrier(2);

    @ParameterizedTest
    @CsvSource({
        "a.npy, false",
        "new/a.npy, false",
        "a.tensor, false",
        "norename:a.npy, false",
        "a.npy, true",
        "a.tensor, true",
        "a.zarr, true",
        "norename:a.npy, true"
    })
    void ofTwoRacingWritersOneIsRefused(String name, boolean overwrite) throws Exception {
        String path = path(name);
        if (overwrite) {
            replacing().write(Tensors.distribute(spark, OLD), path);
        }
        List<Callable<Tensor>> writers = new ArrayList<>();
        for (Tensor values : List.of(NEW, NEW.mul(2))) {
            DistributedTensor waiting = Tensors.distribute(spark, values).mapBlocks((block, origin) -> {
                assertThatCode(() -> BOTH_WRITING.await(30, TimeUnit.SECONDS)).doesNotThrowAnyException();
                return block;
            });
            writers.add(() -> {
                TensorWriter.on(spark).overwrite(overwrite).write(waiting, path);
                return values;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(2);
        List<Tensor> written = new ArrayList<>();
        for (Future<Tensor> writer : threads.invokeAll(writers)) {
            try {
                written.add(writer.get());
            } catch (ExecutionException refused) {
                assertThat(refused.getCause())
                        .isInstanceOf(TensorException.class)
                        .hasMessageContaining("another writer");
            }
        }
        threads.shutdown();
        assertThat(written)
                .containsExactly(TestFiles.whole(TensorReader.on(spark).open(path)));
        assertThat(TestFiles.below(folder)).hasSize(name.matches(".*tensor|.*zarr|norename.*") ? 2 : 1);
    }

    @Test
    void theLockOfAKilledWriterExpires() throws IOException {
        Path lock = Files.createFile(folder.resolve(".spark-tensor-lock"));
        Files.setLastModifiedTime(lock, FileTime.fromMillis(0));
        replacing().write(Tensors.distribute(spark, OLD), path("a.npy"));
        assertThat(TestFiles.below(folder)).containsExactly(folder.resolve("a.npy"));
    }

    @Test
    void aTensorNeverMixesAFileWithItsReplacement() {
        replacing().write(Tensors.distribute(spark, OLD), path("a.npy"));
        DistributedTensor opened = Tensors.read(spark, path("a.npy"));
        replacing().write(Tensors.distribute(spark, NEW), path("a.npy"));
        assertThatThrownBy(opened::collect).hasMessageContaining("changed since it was opened");
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"a.tensor", "a.zarr", "norename:a.parquet"})
    void theFilesOfAttemptsThatLostAreRemoved(String name) {
        spark = TestSessions.with("local[2,3]", Map.of());
        DistributedTensor retried = Tensors.distribute(spark, NEW, 1, 3).mapBlocks((block, origin) -> {
            if (origin[0] % 2 == 1 && TaskContext.get().attemptNumber() == 0) {
                throw new IllegalStateException("the task dies after its first file");
            }
            return block;
        });
        assertThat(JobLog.of(spark, () -> replacing().write(retried, path(name)))
                        .failedTasks())
                .isEqualTo(2);
        assertThat(Tensors.read(spark, path(name)).collect()).isEqualTo(NEW);
        assertThat(TestFiles.below(folder)).hasSize(5);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void executorsWriteAndRead(boolean kryo) {
        spark = kryo ? TestSessions.clusterKryo() : TestSessions.cluster();
        Dataset<Row> table = spark.range(300_000).selectExpr("concat('k', id) AS id", "array_repeat(id * 1d, 8) AS x");
        DistributedTensor x = Tensors.fromColumn(table, "id", "x", 70_000);
        for (String name : List.of(
                "a.npy", "a.npz", "a.zarr", "a.tensor", "a.parquet", "a.arrow", "a.csv", "norename:b.parquet")) {
            replacing().write(x, path(name));
            TensorReader reader = TensorReader.on(spark);
            boolean keyless = name.matches(".*(npy|npz|zarr)");
            assertThat((keyless ? reader : reader.key("id")).read(path(name)).equal(keyless ? x.withoutKeys() : x))
                    .as(name)
                    .isTrue();
        }
        Dataset<Row> rows = spark.read().format("tensor").option("key", "id").load(path("a.parquet"));
        assertThat(rows.where("id = concat('k', cast(tensor[7] AS int))").count())
                .isEqualTo(300_000);
        assertThat(Mllib.from(spark, Mllib.toBlockMatrix(x, 100_000, 8)).equal(x.withoutKeys()))
                .isTrue();
    }
}
