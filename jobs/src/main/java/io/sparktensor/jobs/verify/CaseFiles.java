package io.sparktensor.jobs.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Reads cases from UTF-8 files with one on each line. */
final class CaseFiles {
    /** All cases are held on the driver; the whole corpus is under 2 MiB. */
    private static final long MAX_FILE_BYTES = 256L << 20;

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private CaseFiles() {}

    /** Returns the cases of a file, or of the {@code .jsonl} files in a folder. */
    static List<Case> read(String name, Configuration settings) throws IOException {
        Path path = new Path(name);
        FileSystem files = path.getFileSystem(settings);
        if (!files.exists(path)) {
            throw Kind.FILE.error("%s: no such file or folder", name);
        }
        boolean folder = files.getFileStatus(path).isDirectory();
        List<Case> cases = new ArrayList<>();
        for (FileStatus file : Arrays.stream(files.listStatus(path)).sorted().toList()) {
            if (!folder) {
                read(files, file, name, cases);
            } else if (file.getPath().getName().toLowerCase(Locale.ROOT).endsWith(".jsonl")) {
                read(files, file, new Path(path, file.getPath().getName()).toString(), cases);
            }
        }
        if (cases.isEmpty()) {
            throw Kind.FILE.error("%s: holds no %s", name, folder ? ".jsonl file with a case" : "case");
        }
        return cases;
    }

    private static void read(FileSystem files, FileStatus file, String name, List<Case> cases) throws IOException {
        if (file.getLen() > MAX_FILE_BYTES) {
            throw Kind.LIMIT.error("%s: is past the limit of %d MiB for a file of cases", name, MAX_FILE_BYTES >> 20);
        }
        int number = 0;
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(files.open(file.getPath()), UTF_8.newDecoder()))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                number++;
                String json = line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
                if (!json.isBlank()) {
                    cases.add(CaseJson.parse(json));
                }
            }
        } catch (CharacterCodingException malformed) {
            throw Kind.FILE.error("%s: is not UTF-8 text", name);
        } catch (TensorException error) {
            throw new TensorException(Kind.FILE, name + ", line " + number + ": " + error.getMessage());
        }
    }
}
