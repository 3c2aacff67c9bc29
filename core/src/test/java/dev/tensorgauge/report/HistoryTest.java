package dev.tensorgauge.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.Comparison;
import dev.tensorgauge.FakeClock;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.ModelOrigin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryTest {
    private static final int RUNS = 1000;

    private static double[] logTimes(Random random, IntToDoubleFunction level) {
        return IntStream.range(0, 60)
                .mapToDouble(i -> Math.log(level.applyAsDouble(i) * (1 + 0.05 * random.nextGaussian())))
                .toArray();
    }

    @Test
    void aStepOfTwiceTheNoiseIsPlacedWithinTwoCommits() {
        Random random = new Random(1);
        long found = IntStream.range(0, RUNS)
                .filter(run -> {
                    int at = random.nextInt(10, 51);
                    return ChangePoints.of(logTimes(random, i -> i < at ? 1 : 1.1), 0.03).stream()
                            .anyMatch(change -> Math.abs(change - at) <= 2);
                })
                .count();
        System.out.println("steps placed: " + found + " of " + RUNS);
        assertThat(found).isGreaterThanOrEqualTo(RUNS * 9 / 10);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.05})
    void flatHistoriesHaveNoChangeEvenWithWildRuns(double shareOfWildRuns) {
        Random random = new Random(2);
        long alarms = IntStream.range(0, RUNS)
                .filter(run -> !ChangePoints.of(
                                logTimes(random, i -> random.nextDouble() < shareOfWildRuns ? 2 : 1), 0.03)
                        .isEmpty())
                .count();
        System.out.println("false change points: " + alarms + " of " + RUNS);
        assertThat(alarms).isLessThanOrEqualTo(RUNS / 20);
    }

    @Test
    void aChangeThatIsUndoneIsTwoChanges() {
        assertThat(ChangePoints.of(logTimes(new Random(3), i -> i >= 25 && i < 35 ? 1.5 : 1), 0.03))
                .containsExactly(25, 35);
    }

    private static Report at(int commit, double millis, String weights) {
        FakeClock clock = new FakeClock();
        Report run = Benchmark.of(clock.model("</script><img src=x>", call -> millis))
                .clock(clock)
                .warmup(0)
                .iterations(20)
                .run();
        Provenance provenance = new Provenance(
                new Provenance.Commit(
                        "c" + commit, Instant.ofEpochSecond(3600L * commit).toString(), false),
                null,
                Map.of("m", new ModelOrigin(null, weights, null)));
        return new Report(run.timestamp(), run.environment(), false, run.summary(), run.results(), provenance);
    }

    @Test
    void aFolderIsReadInTheOrderOfItsCommits(@TempDir Path folder) throws IOException {
        Random random = new Random(4);
        for (int commit = 30; commit > 0; commit--) {
            at(commit, (commit < 12 ? 10 : 13) + 0.1 * random.nextGaussian(), commit < 12 ? "a" : "b")
                    .withoutSamples()
                    .save(folder.resolve(commit + ".json"));
        }
        Files.writeString(folder.resolve("other.json"), "[]");
        History history = History.load(folder);

        assertThat(history.shifts())
                .extracting(History.Shift::figure, History.Shift::point, History.Shift::verdict)
                .containsExactly(tuple("p50", 11, Verdict.SLOWER));
        assertThat(history.format("markdown"))
                .contains("At c12, p50 of", "the weights of m changed from a to b", "passed over other.json");
        assertThat(Json.parse(history.format("json"), "it")
                        .at("/shifts/0/after")
                        .asDouble())
                .isCloseTo(13, within(0.1));
        // CI opens it in Chromium.
        history.save(Path.of("target/pages/history.html"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> History.load(Files.createDirectory(folder.resolve("empty"))))
                .withMessageContaining("holds no report");
    }

    @Test
    void aComparisonNamesTheCommitsAndNoticesOtherWeights() {
        ComparisonReport comparison = Comparison.ofReports(at(1, 10, "a").withoutSamples(), at(2, 10, "b"))
                .run();
        assertThat(comparison.verdict()).isEqualTo(Verdict.SAME);
        assertThat(comparison.toString()).contains("at c1", "at c2", "the weights of m changed from a to b");
    }

    @Test
    void aReportWithoutSamplesHasEveryFormat() {
        Report whole = Reports.sweep("model");
        Report small = whole.withoutSamples();
        assertThat(ReportWriter.all())
                .allSatisfy(writer -> assertThat(writer.write(small)).isNotBlank());
        assertThat(small.results().get(0).latencyMs())
                .isEqualTo(whole.results().get(0).latencyMs());
    }
}
