package dev.tensorgauge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.StoppingRule;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill loses no finished row. */
public class JournalTest {
    @TempDir
    Path folder;

    /** Dies without any hook, as under kill -9, on reaching batch size 3. */
    public static void main(String[] arguments) {
        if (arguments[1].equals("long")) {
            AtomicInteger calls = new AtomicInteger();
            Report report = sweep(Path.of(arguments[0]), size -> calls.incrementAndGet())
                    .batchSizes(IntStream.rangeClosed(1, 40).toArray())
                    .warmup(10_000)
                    .iterations(10_000)
                    .run();
            System.out.print(report.summary().ok() + " ok, " + calls + " calls");
            return;
        }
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
                        "-Xmx64m",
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

    @Test
    void eachRowIsAppendedOnceAndATornLastRecordIsPassedOver() throws IOException {
        Path journal = folder.resolve("run.json");
        List<String> states = new ArrayList<>();
        sweep(journal, size -> states.add(Files.readString(journal))).run();
        String whole = Files.readString(journal);
        assertThat(states).allMatch(whole::startsWith);
        assertThat(whole.lines()).filteredOn(line -> line.contains("\"row\":")).hasSize(4);

        Files.writeString(journal, whole.substring(0, whole.lastIndexOf("\"row\":") + 100));
        assertThat(Report.load(journal).summary().ok()).isEqualTo(3);
        List<Integer> repeated = new ArrayList<>();
        sweep(journal, repeated::add).run();
        assertThat(repeated).containsExactly(4, 4);
        assertThat(Report.load(journal).summary().ok()).isEqualTo(4);

        Files.writeString(journal, whole.replaceFirst("\n", "\n{\"torn\n"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Report.load(journal))
                .withMessageContaining("record 2");
        Files.writeString(journal, whole.substring(0, 30));
        assertThat(sweep(journal, size -> size).run().summary().ok()).isEqualTo(4);
    }

    @Test
    void aJournalOpensAsAnEditorSavedIt() throws IOException {
        Path journal = folder.resolve("run.json");
        sweep(journal, size -> size).run();
        Path saved = folder.resolve("saved.json");
        Files.writeString(saved, Files.readString(journal).replace("\n", "\r\n"), StandardCharsets.UTF_16);
        assertThat(Report.load(saved)).isEqualTo(Report.load(journal));
    }

    @Test
    void aChangedRuleOrTimeoutIsRefused() {
        Path journal = folder.resolve("run.json");
        Supplier<Benchmark> usual = () -> sweep(journal, size -> size).measurement(StoppingRule.exactly(2));
        usual.get().run();
        usual.get().run();
        for (Benchmark changed : List.of(
                usual.get().measurement(StoppingRule.exactly(3)),
                usual.get().warmup(StoppingRule.exactly(0)),
                usual.get().timeout(Duration.ofMinutes(1)))) {
            assertThatIllegalArgumentException().isThrownBy(changed::run).withMessageContaining("settings");
        }
    }

    @Test
    void aJournalInUseIsRefused() {
        Path journal = folder.resolve("run.json");
        Report report = sweep(journal, size -> {
                    assertThatIllegalArgumentException()
                            .isThrownBy(sweep(journal, other -> other)::run)
                            .withMessageContaining("still going");
                    return size;
                })
                .run();
        assertThat(report.summary().ok()).isEqualTo(4);
    }

    @Test
    void whatALaterPassFoundIsKeptToo() {
        Path journal = folder.resolve("run.json");
        AtomicInteger evaluated = new AtomicInteger();
        Model model = Models.loadedBy("m", variant -> new Models.Calling(Model.of("m", shape -> 1, input -> 2)) {
            @Override
            public Evaluator evaluator() {
                return text -> new Evaluator.Embedding(new float[] {1, Math.signum(evaluated.incrementAndGet())});
            }
        });
        Benchmark benchmark =
                Benchmark.of(model).warmup(0).iterations(2).accuracy().journal(journal);
        Accuracy measured = benchmark.run().results().get(0).accuracy();
        assertThat(Report.load(journal).results().get(0).accuracy()).isNotNull().isEqualTo(measured);
        evaluated.set(0);
        assertThat(benchmark.run().results().get(0).accuracy()).isEqualTo(measured);
        assertThat(evaluated).hasValue(0);
    }

    /** Each row holds 40,000 samples, which as one tree of JSON would take several times this heap. */
    @Test
    void aLongJournalResumesUnderTheHeapThatWroteIt() throws Exception {
        Path journal = folder.resolve("run.json");
        assertThat(inChild(journal, "long", 0)).isEqualTo("40 ok, 800000 calls");
        assertThat(inChild(journal, "long", 0)).isEqualTo("40 ok, 0 calls");
    }
}
