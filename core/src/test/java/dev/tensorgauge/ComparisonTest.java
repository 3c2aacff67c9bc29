package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    private final FakeClock clock = new FakeClock();
    private final Random random = new Random(3);

    /** Each instance has a bias of its own, on a machine whose speed swings by 30%. */
    private Model side(double millis, double instanceBias) {
        return new Model() {
            @Override
            public String name() {
                return millis + " ms";
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                double own = millis * Math.exp(instanceBias * random.nextGaussian());
                return clock.model(
                                "m",
                                call -> own
                                        * (1 + 0.3 * Math.sin(clock.nanoTime() / 3e9))
                                        * (1 + 0.05 * random.nextDouble()))
                        .load(variant, profile);
            }
        };
    }

    private ComparisonReport compare(double candidateMillis, double bias) {
        return Comparison.of(side(10, bias), side(candidateMillis, bias))
                .clock(clock)
                .warmup(1)
                .timePerPair(Duration.ofMillis(400))
                .seed(random.nextLong())
                .run();
    }

    @ParameterizedTest
    @CsvSource({"10, SAME", "10.2, SAME", "11, SLOWER", "8, FASTER"})
    void verdictsHoldOnANoisyMachine(double millis, Verdict expected) {
        ComparisonReport report = compare(millis, 0.01);
        assertThat(report.verdict()).isEqualTo(expected);
        assertThat(report.changes().get(0).ratio()).isCloseTo(millis / 10, withinPercentage(2));
        assertThat(ComparisonReport.fromJson(report.toJson())).isEqualTo(report);
    }

    @Test
    void instancesThatDifferWidelyAreInconclusiveRatherThanDifferent() {
        ComparisonReport report = compare(10, 0.2);
        assertThat(report.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(report.changes().get(0).pairRatios()).hasSize(12);
    }

    @Test
    void theRatiosIntervalCoversTheTruth() {
        long covered = IntStream.range(0, 400)
                .filter(trial -> compare(11, 0.01).changes().get(0).interval().contains(1.1))
                .count();
        assertThat(covered / 400.0).isGreaterThanOrEqualTo(0.93);
    }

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
        json.withObject("/results/0/confidence")
                .putArray("fork_medians_ms")
                .add(9.9)
                .add(10)
                .add(10.1);
        edit.accept(json);
        return Report.fromJson(json.toString());
    }

    @Test
    void memoryAccuracyForksAndEnvironmentsAreCompared() throws IOException {
        ComparisonReport report = Comparison.ofReports(edited(json -> {}), edited(json -> {
                    json.withObject("/results/0/memory").put("weights_bytes", 1100);
                    json.withObject("/results/0/accuracy").put("loss", 0.02);
                    json.withObject("/results/0/latency_ms").put("p50", 11);
                    json.withObject("/environment").put("cpu", "abacus");
                }))
                .run();
        assertThat(report.changes())
                .extracting(Change::figure, Change::verdict)
                .containsExactly(
                        tuple("p50", Verdict.SLOWER), tuple("weights", Verdict.WORSE), tuple("loss", Verdict.WORSE));
        assertThat(report.warnings()).singleElement().asString().contains("abacus");
    }
}
