package io.sparktensor.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest extends CommandTest {
    @BeforeEach
    void writeFiles() {
        text("good.csv", "4,2|2,10");
        text("ragged.csv", "1,2|3|5,6");
        text("words.csv", "x,y|1,2|3,four");
        text("nan.csv", "1,2|nan,4");
        text("indefinite.csv", "1,2|2,1");
        text("singular.csv", "1,2|2,4");
        text("nearly.csv", ".1,.3|.3,.9");
        text("skew.csv", "4,1|2,10");
        text("three.csv", "1|2|3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            qr @missing.npy;                                 missing.npy
            qr @ragged.csv;                                  ragged.csv.*line 2
            qr @words.csv;                                   words.csv.*line 3.*four
            qr @nan.csv;                                     nan.csv.*NaN.*\\[1, 0]
            svd @nan.csv --center;                           nan.csv.*NaN
            svd @good.csv --k 3;                             good.csv.*k is 3
            svd @good.csv --columns 0-2;                     good.csv.*out of range
            cholesky @indefinite.csv;                        indefinite.csv.*minor.* 2
            cholesky @three.csv;                             three.csv.*square
            symeig @three.csv;                               three.csv.*square
            solve @singular.csv @good.csv;                   singular.csv.*singular
            solve @nearly.csv @good.csv;                     nearly.csv.*condition.*lstsq
            solve @nearly.csv @good.csv --spd;               nearly.csv.*condition.*lstsq
            cholesky @skew.csv;                              skew.csv.*not symmetric
            symeig @skew.csv;                                skew.csv.*not symmetric
            solve @skew.csv @good.csv --spd;                 skew.csv.*not symmetric
            solve @good.csv @three.csv;                      three.csv.*\\[3].*\\[2, 2]
            solve @good.csv @nan.csv --spd;                  nan.csv.*NaN
            lstsq @good.csv @three.csv;                      three.csv.*\\[3].*\\[2, 2]
            lstsq @good.csv --target y;                      good.csv.*no column 'y'
            lstsq @good.csv @good.csv --drop-missing;        --key
            lstsq @good.csv;                                 either the file B or --target
            lstsq @good.csv --target 0 --ridge -1;           --ridge
            eval a+b a=@good.csv b=@three.csv;               \\[3].*\\[2, 2]
            eval gather(a,1,a) a=@good.csv --block 1;        out of range
            eval a a=@good.csv a=@good.csv;                  two inputs
            eval a + b a=@good.csv;                          needs quotes
            eval a a=@good.csv --colums 1;                   Unknown option
            qr @good.csv --mode full;                        --mode
            qr @good.csv --block 0;                          --block
            qr @good.csv --dtype complex64;                  complex64
            qr @good.csv --format xlsx;                      --format
            qr @good.csv --master lokal;                     --master
            qr @good.csv --conf spark.tensor.backend=tpu;    tpu
            bench qr-x;                                      qr-r
            """)
    void getsAShortMessageAndLeavesNothing(String line, String message) {
        assertRefused(line + " --out @out", message);
        assertThat(folder.resolve("out")).doesNotExist();
    }

    private void assertRefused(String line, String message) {
        Cli.Result result = run(line);
        assertThat(result.err()).containsPattern(message).doesNotContain("Exception");
        assertThat(result.err().lines()).hasSizeBetween(1, 2);
        assertThat(result.out()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(2);
    }

    @Test
    void aTruncatedFileIsNamed() throws IOException {
        save("whole.npy", Tensor.zeros(DType.FLOAT64, 10, 2));
        byte[] bytes = Files.readAllBytes(folder.resolve("whole.npy"));
        Files.write(folder.resolve("cut.npy"), Arrays.copyOf(bytes, bytes.length - 8));
        assertRefused("qr @cut.npy", "cut.npy");
    }

    @Test
    void aFaultOutsideThePrintedCornersIsFound() {
        assertRefused("eval 1+div(1,arange(1000)-500,'floor')", "zero");
    }

    @Test
    void anOutputIsReplacedOnlyOnRequestAndOnlyByAWholeOne() throws IOException {
        printed("qr @good.csv --mode r --out @out");
        Tensor first = load("out/R.npy");
        assertRefused("qr @indefinite.csv --out @out", "R.npy.*--overwrite");
        assertRefused("qr @nan.csv --out @out --overwrite", "NaN");
        assertThat(filesIn("out")).containsExactly("R.npy");
        assertThat(load("out/R.npy")).isEqualTo(first);
        printed("qr @indefinite.csv --out @out --overwrite");
        assertThat(load("out/R.npy")).isNotEqualTo(first);
    }

    @Test
    void aFolderHoldsOneRun() throws IOException {
        printed("svd @good.csv --center --out @out");
        text("out/notes.txt", "mine");
        printed("svd @indefinite.csv --no-u --out @out --overwrite");
        assertThat(filesIn("out")).containsExactlyInAnyOrder("S.npy", "V.npy", "notes.txt");

        assertRefused("qr @good.csv --out @out", "earlier run.*--overwrite");
        assertRefused("eval v v=@out/V.npy --out @out --overwrite", "V.npy is an input");
        printed("eval a a=@good.csv --out @out --overwrite --format csv");
        assertThat(filesIn("out")).containsExactlyInAnyOrder("result.csv", "notes.txt");
    }

    @ParameterizedTest
    @CsvSource({
        "cholesky @good.csv, 0, summary, log det",
        "cholesky @skew.csv, 2, error, symmetric",
        "cholesky @good.csv --k 1, 2, error, --k",
        "solve @nearly.csv @good.csv, 2, error, condition",
        "solve @nearly.csv @good.csv --no-check-condition, 0, summary, condition"
    })
    void theStatusFileTellsHowItEnded(String line, int exitCode, String field, String text) throws IOException {
        run(line + " --status @status.json");
        JsonNode status =
                new ObjectMapper().readTree(folder.resolve("status.json").toFile());
        assertThat(status.get("exitCode").asInt()).isEqualTo(exitCode);
        assertThat(status.get(field).asText()).contains(text);
    }
}
