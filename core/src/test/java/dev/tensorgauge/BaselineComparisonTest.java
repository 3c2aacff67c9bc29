package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Statistics;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineComparisonTest {
    private final FakeClock clock = new FakeClock();

    private Report stored(double millis, int... batches) {
        return Benchmark.of(clock.model("m", call -> millis))
                .clock(clock)
                .batchSizes(batches)
                .warmup(0)
                .iterations(20)
                .run();
    }

    @ParameterizedTest
    @CsvSource({"10, SAME", "10.4, SAME", "12, INCONCLUSIVE", "15, SLOWER", "6, FASTER"})
    void aStoredBaselineAllowsForVariationBetweenRuns(double millis, Verdict expected) {
        assertThat(Comparison.ofReports(stored(10, 1), stored(millis, 1)).run().verdict())
                .isEqualTo(expected);
    }

    @Test
    void manyRowsWidenTheIntervals() {
        // 1.05 exp(z 0.1 sqrt 2) - 1, where SciPy's norm.ppf gives z = 1.959964 for one row and 2.575829 for five.
        assertThat(Comparison.ofReports(stored(10, 1), stored(10, 1))
                        .run()
                        .changes()
                        .get(0)
                        .smallestVisibleSlowdown())
                .isCloseTo(0.38538, within(1e-4));
        ComparisonReport five = Comparison.ofReports(stored(10, 1, 2, 3, 4, 5), stored(15, 1, 2, 3, 4, 5))
                .run();
        assertThat(five.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(five.toString()).contains("could have seen is 51.1%");
    }

    @Test
    void aMissingRowIsUndecidedAndNoRegression() {
        ComparisonReport report =
                Comparison.ofReports(stored(10, 1, 8), stored(10, 1)).run();
        assertThat(report.hasRegression()).isFalse();
        assertThat(report.isUndecided()).isTrue();
    }

    private Report edited(Consumer<ObjectNode> edit) throws IOException {
        ObjectNode json = (ObjectNode) new ObjectMapper().readTree(stored(10, 1).toJson());
        json.withObject("/results/0/memory").put("weights_bytes", 1000);
        json.withObject("/results/0").putObject("accuracy").put("loss", 0.01).put("samples", 32);
        forks(json, 9.9, 10, 10.1);
        edit.accept(json);
        return Report.fromJson(json.toString());
    }

    @Test
    void memoryAccuracyForksAndEnvironmentsAreCompared() throws IOException {
        ComparisonReport report = Comparison.ofReports(edited(json -> {}), edited(json -> {
                    json.withObject("/results/0/memory").put("weights_bytes", 1100);
                    json.withObject("/results/0/accuracy").put("loss", 0.02);
                    forks(json, 10.9, 11, 11.1);
                    json.withObject("/environment").put("cpu", "abacus");
                }))
                .run();
        assertThat(report.changes())
                .extracting(Change::figure, Change::verdict)
                .containsExactly(
                        tuple("p50", Verdict.SLOWER),
                        tuple("weights", Verdict.WORSE),
                        tuple("loss", Verdict.WORSE),
                        tuple("mean", Verdict.SAME),
                        tuple("allocation", Verdict.SAME));
        assertThat(report.warnings()).singleElement().asString().contains("abacus");
    }

    private static void forks(ObjectNode json, double... medians) {
        DoubleStream.of(medians)
                .forEach(json.withObject("/results/0/confidence").putArray("fork_medians_ms")::add);
        json.withObject("/results/0/latency_ms").put("p50", Statistics.median(medians));
    }

    private ComparisonReport compare(Consumer<ObjectNode> before, Consumer<ObjectNode> after) throws IOException {
        return Comparison.ofReports(edited(before), edited(after)).run();
    }

    @Test
    void jvmsThatLandOnOneOfTwoSpeedsAreNoRegression() throws IOException {
        ComparisonReport report = compare(
                json -> forks(json, 10, 10, 10, 10, 10, 10, 12, 12, 12, 12),
                json -> forks(json, 10, 10, 10, 10, 12, 12, 12, 12, 12, 12));
        assertThat(report.changes().get(0).ratio()).isCloseTo(Math.pow(1.2, 0.2), within(1e-9));
        assertThat(report.verdict()).isEqualTo(Verdict.SAME);
    }

    @Test
    void twoForksSeeMoreThanOneRun() throws IOException {
        Consumer<ObjectNode> two = json -> {
            forks(json, 10, 11);
            json.withObject("/results/0/confidence/median_ms").put("low", 4.1).put("high", 16.9);
            json.withObject("/results/0/latency_ms").put("max", 50);
        };
        // 1.05 exp(1.959964 x 0.1) - 1
        assertThat(compare(two, two).changes().get(0).smallestVisibleSlowdown()).isCloseTo(0.27735, within(1e-4));
    }

    @Test
    void aNewRowThatFailedIsUndecided() {
        Model model = Model.of("m", Shape::batchSize, size -> clock.advanceMillis(Math.floorDiv(70, 8 - size)));
        Report next = Benchmark.of(model)
                .clock(clock)
                .batchSizes(1, 8)
                .warmup(0)
                .iterations(20)
                .run();
        ComparisonReport report = Comparison.ofReports(stored(10, 1), next).run();
        assertThat(report.changes())
                .filteredOn(change -> !change.advisory())
                .extracting(Change::verdict)
                .containsExactly(Verdict.SAME, Verdict.MISSING);
        assertThat(report.warnings()).singleElement().asString().contains("ArithmeticException");
    }

    @ParameterizedTest
    @CsvSource({"1, 0, INCONCLUSIVE", "20, 0, WORSE", "0, 20, INCONCLUSIVE", "0, 200, WORSE"})
    void unservedRequestsAreARegressionOnlyBeyondChance(int errors, int timeouts, Verdict expected) throws IOException {
        assertThat(compare(json -> underLoad(json, 0, 0), json -> underLoad(json, errors, timeouts))
                        .verdict())
                .isEqualTo(expected);
    }

    private static void underLoad(ObjectNode json, int errors, int timeouts) {
        json.withObject("/results/0/traffic")
                .put("callers", 1)
                .put("batched", false)
                .put("completed", 1000)
                .put("errors", errors)
                .put("timeouts", timeouts)
                .put("rejected", 0)
                .put("overloaded", false);
    }

    @ParameterizedTest
    @CsvSource({"12.1, SLOWER", "120, INCONCLUSIVE"})
    void longerTextsAreNoRegression(double meanTokens, Verdict expected) throws IOException {
        Function<ObjectNode, ObjectNode> replay =
                json -> json.withObject("/results/0/replay").put("texts", 50).put("tokenizing_timed", false);
        ComparisonReport report = compare(json -> replay.apply(json).put("mean_tokens", 12), json -> {
            replay.apply(json).put("mean_tokens", meanTokens);
            forks(json, 99, 100, 101);
        });
        assertThat(report.verdict()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"1, WORSE", "64, INCONCLUSIVE"})
    void aPeakThatAnAddedRowMayHaveSetIsNoRegression(int firstBatch, Verdict expected) throws IOException {
        Report next = stored(10, IntStream.of(firstBatch, 1).distinct().toArray());
        assertThat(Comparison.ofReports(withPeak(stored(10, 1), 100), withPeak(next, 300))
                        .run()
                        .verdict())
                .isEqualTo(expected);
    }

    private static Report withPeak(Report report, long bytes) throws IOException {
        JsonNode json = new ObjectMapper().readTree(report.toJson());
        json.get("results")
                .forEach(row ->
                        row.withObject("/memory").put("peak_rss_bytes", bytes).put("rss_scope", "fork"));
        return Report.fromJson(json.toString());
    }
}
