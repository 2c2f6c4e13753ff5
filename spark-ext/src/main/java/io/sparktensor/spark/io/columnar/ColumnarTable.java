package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.ExactCast;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.Format;
import io.sparktensor.spark.io.files.ReadOptions;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.files.Tasks;
import io.sparktensor.spark.io.rows.KeyType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Parquet or Arrow files with the same columns, and the user's choice among them. Lives on the driver.
 *
 * @param key a column, or -1
 */
public record ColumnarTable(List<ColumnarFile> files, List<Integer> chosen, int key, List<String> notes) {
    private static final long TASK_BYTES = 16 << 20;

    /** Adjacent chunks of one file, for one task. */
    public record Run(ColumnarFile source, List<ColumnarFile.Chunk> chunks) implements Serializable {
        public long rows() {
            return chunks.stream().mapToLong(ColumnarFile.Chunk::rows).sum();
        }
    }

    public static ColumnarTable open(SparkSession spark, Format format, List<SourceFile> sources, ReadOptions options) {
        List<ColumnarFile> files = Tasks.headers(spark, sources, file -> describe(format, file));
        ColumnarFile first = files.get(0);
        List<String> names = namesOf(first);
        int key = first.file().guarded(() -> ColumnChoice.single(names, options.key));
        List<String> notes = new ArrayList<>();
        List<Integer> chosen = first.file().guarded(() -> choose(first, key, options, notes));
        for (ColumnarFile file : files) {
            if (!namesOf(file).equals(names)) {
                throw Kind.SHAPE.error(
                        "%s: its columns are %s, but those of %s are %s",
                        file.file().label(),
                        ColumnChoice.listed(namesOf(file)),
                        first.file().label(),
                        ColumnChoice.listed(names));
            }
            file.file().guarded(() -> requireReadable(file, chosen, key, first));
        }
        return new ColumnarTable(files, chosen, key, notes);
    }

    /** Returns the names of a file's columns that hold numbers, lists or tensors. */
    public static List<String> readableColumns(Format format, SourceFile file) {
        return describe(format, file).columns().stream()
                .filter(column -> column.dtype() != null)
                .map(StoredColumn::name)
                .toList();
    }

    public StoredColumn column(int number) {
        return files.get(0).columns().get(number);
    }

    public @Nullable KeyType keyType() {
        return key < 0 ? null : column(key).key();
    }

    /** Returns the narrowest dtype for all chosen columns of all files. */
    public DType dtype() {
        return files.stream()
                .flatMap(file ->
                        chosen.stream().map(column -> file.columns().get(column).requireDtype()))
                .reduce(ExactCast::common)
                .orElseThrow();
    }

    /** Tells whether the choice is one column whose rows are tensors, which may be null or differ in shape. */
    public boolean isTensorColumn() {
        return chosen.size() == 1 && column(chosen.get(0)).holdsTensors();
    }

    public List<Integer> chosenAndKey() {
        return Stream.concat(chosen.stream(), key < 0 ? Stream.empty() : Stream.of(key))
                .toList();
    }

    public List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (ColumnarFile file : files) {
            List<ColumnarFile.Chunk> run = new ArrayList<>();
            long bytes = 0;
            for (ColumnarFile.Chunk chunk : file.chunks(chosenAndKey())) {
                if (run.isEmpty() || bytes + chunk.bytes() > TASK_BYTES) {
                    run = new ArrayList<>();
                    runs.add(new Run(file, run));
                    bytes = 0;
                }
                run.add(chunk);
                bytes += chunk.bytes();
            }
        }
        return runs;
    }

    private static ColumnarFile describe(Format format, SourceFile file) {
        return format == Format.PARQUET ? ParquetFile.of(file) : ArrowFile.of(file);
    }

    private static List<String> namesOf(ColumnarFile file) {
        return file.columns().stream().map(StoredColumn::name).toList();
    }

    private static List<Integer> choose(ColumnarFile file, int key, ReadOptions options, List<String> notes) {
        List<StoredColumn> columns = file.columns();
        List<Integer> all = ColumnChoice.resolve(namesOf(file), options.tableColumns(), key);
        List<Integer> own = options.tableColumns().isEmpty() ? chooseByDefault(columns, all, options) : all;
        // Where a lone column of lists is the matrix, a number counts its elements, which are all read.
        boolean isMatrix = options.columns.isEmpty()
                && own.size() == 1
                && columns.get(own.get(0)).holdsTensors();
        List<Integer> chosen = ColumnChoice.including(
                namesOf(file),
                own,
                options.included.stream()
                        .filter(choice -> !(isMatrix && choice.matches("\\d+")))
                        .toList());
        if (chosen.isEmpty()) {
            throw Kind.SHAPE.error("it has no column%s", key < 0 ? "s" : " besides the key");
        }
        Set<Integer> distinct = Set.copyOf(chosen);
        if (distinct.size() < chosen.size() || distinct.contains(key)) {
            throw Kind.ARGUMENT.error("a column is chosen twice, or is also the key");
        }
        List<String> left = all.stream()
                .filter(column -> !distinct.contains(column))
                .map(column -> columns.get(column).name())
                .toList();
        if (!left.isEmpty()) {
            notes.add(file.file().label() + ": left out " + ColumnChoice.listed(left)
                    + "; --columns or --key chooses otherwise");
        }
        chosen.stream()
                .map(columns::get)
                .filter(column -> column.typeName().contains("decimal") && column.dtype() == DType.FLOAT64)
                .forEach(column -> notes.add(file.file().label() + ": the decimals of column "
                        + ColumnChoice.quoted(column.name()) + " are rounded to float64"));
        return chosen;
    }

    /** A table is its only column of tensors, or all that hold numbers if some are included. Without one, it is all. */
    private static List<Integer> chooseByDefault(List<StoredColumn> columns, List<Integer> all, ReadOptions options) {
        List<Integer> tensors = all.stream()
                .filter(column -> columns.get(column).holdsTensors())
                .toList();
        if (tensors.isEmpty() || !options.included.isEmpty()) {
            return all.stream()
                    .filter(column -> !columns.get(column).name().startsWith("__index_level_"))
                    .filter(column -> tensors.isEmpty() || columns.get(column).dtype() != null)
                    .toList();
        }
        if (tensors.size() > 1) {
            throw Kind.ARGUMENT.error(
                    "the columns %s all hold lists or tensors; choose with --columns, or with FILE#NAME",
                    ColumnChoice.listed(tensors.stream()
                            .map(column -> columns.get(column).name())
                            .toList()));
        }
        return tensors;
    }

    private static boolean requireReadable(ColumnarFile file, List<Integer> chosen, int key, ColumnarFile first) {
        List<StoredColumn> columns = file.columns();
        for (int number : chosen) {
            StoredColumn column = columns.get(number);
            if (column.dtype() == null) {
                int[] numbers = IntStream.range(0, columns.size())
                        .filter(other -> other != key && columns.get(other).isNumber())
                        .toArray();
                throw Kind.DTYPE.error(
                        "column %s holds %s, not numbers%s",
                        ColumnChoice.quoted(column.name()),
                        column.typeName(),
                        numbers.length == 0
                                ? ""
                                : "; choose the number columns, as with --columns " + ColumnChoice.ranges(numbers));
            }
            if (column.isNumber() != first.columns().get(number).isNumber()) {
                throw Kind.SHAPE.error(
                        "column %s has another type than in %s",
                        ColumnChoice.quoted(column.name()), first.file().label());
            }
        }
        if (key >= 0
                && (columns.get(key).key() == null
                        || !Objects.equals(
                                columns.get(key).key(), first.columns().get(key).key()))) {
            throw Kind.DTYPE.error(
                    "column %s holds %s; a key in files is an integer in all of them, or text",
                    ColumnChoice.quoted(columns.get(key).name()),
                    columns.get(key).typeName());
        }
        return true;
    }
}
