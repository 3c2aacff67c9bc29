package dev.tensorgauge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.ForkOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill loses no finished row. */
public class JournalTest {
    @TempDir
    Path folder;

    /** Dies without any hook, as under kill -9, on reaching batch size 3. */
    public static void main(String[] arguments) {
        sweep(Path.of(arguments[0]), size -> {
                    if (size == 3 && arguments[1].equals("die")) {
                        Runtime.getRuntime().halt(9);
                    }
                    System.out.print(size);
                    return size;
                })
                .run();
    }

    private static Benchmark sweep(Path journal, Model.Call<Integer, ?> call) {
        return Benchmark.of(Model.of("m", Shape::batchSize, call))
                .batchSizes(1, 2, 3, 4)
                .warmup(0)
                .iterations(2)
                .journal(journal);
    }

    private String inChild(Path journal, String fate, int code) throws Exception {
        Process child = new ProcessBuilder(
                        ForkOptions.inherited().java().toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        JournalTest.class.getName(),
                        journal.toString(),
                        fate)
                .start();
        String calls = new String(child.getInputStream().readAllBytes(), UTF_8);
        assertThat(child.waitFor()).isEqualTo(code);
        return calls;
    }

    @Test
    void aKilledRunLeavesAReportAndGoesOnFromIt() throws Exception {
        Path journal = folder.resolve("run.json");
        inChild(journal, "die", 9);
        List<Result> left = Report.load(journal).results();
        assertThat(left)
                .extracting(Result::status)
                .containsExactly(Status.OK, Status.OK, Status.SKIPPED, Status.SKIPPED);

        assertThat(inChild(journal, "live", 0)).isEqualTo("3344");
        assertThat(Report.load(journal).results())
                .hasSize(4)
                .allMatch(Result::isOk)
                .startsWith(left.get(0), left.get(1));
    }

    @Test
    void rowsOfOtherSettingsAreNeverMixedInAndNoOtherFileIsOverwritten() throws IOException {
        Path journal = folder.resolve("run.json");
        Report first = sweep(journal, size -> size).run();
        String kept = Files.readString(journal);
        assertThatIllegalArgumentException()
                .isThrownBy(sweep(journal, size -> size).iterations(3)::run)
                .withMessageContaining("settings");
        assertThat(journal).hasContent(kept);

        Path baseline = folder.resolve("baseline.json");
        first.save(baseline);
        assertThatIllegalArgumentException().isThrownBy(sweep(baseline, size -> size)::run);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> sweep(folder, size -> size))
                .withMessageContaining("can't write");
    }
}
