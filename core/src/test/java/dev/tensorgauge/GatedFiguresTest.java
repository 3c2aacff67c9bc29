package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What gates see besides the median, live and between stored reports. */
class GatedFiguresTest {
    private final FakeClock clock = new FakeClock();
    private final Model even = clock.model("m", call -> 1);

    /** The same median, with a mean 70% higher and a p99 fifteen times as high. */
    private final Model stalling = clock.model("m", call -> call % 20 == 19 ? 15 : 1);

    private Comparison live(Model baseline, Model candidate) {
        return Comparison.of(baseline, candidate).clock(clock).warmup(5);
    }

    private BaselineComparison stored(Model baseline, Model candidate, UnaryOperator<Benchmark> setUp) {
        Function<Model, Report> run =
                model -> setUp.apply(Benchmark.of(model).clock(clock).warmup(5).iterations(2000))
                        .run();
        return Comparison.ofReports(run.apply(baseline), run.apply(candidate));
    }

    private static Map<String, Verdict> verdicts(ComparisonReport report) {
        return report.changes().stream().collect(Collectors.toMap(Change::figure, Change::verdict));
    }

    @Test
    void aRiseInTheMeanAndTheTailIsARegression() {
        for (ComparisonReport report : List.of(
                live(even, stalling).run(), stored(even, stalling, run -> run).run())) {
            assertThat(report.changes().get(0))
                    .extracting(Change::figure, Change::verdict)
                    .containsExactly("p50", Verdict.SAME);
            assertThat(verdicts(report)).contains(entry("mean", Verdict.SLOWER), entry("p99", Verdict.SLOWER));
            assertThat(report.verdict()).isEqualTo(Verdict.SLOWER);
            assertThat(ComparisonReport.fromJson(report.toJson())).isEqualTo(report);
        }
    }

    @Test
    void aFigureThatIsNotNamedCountsOnlyWhenItIsWorse() {
        assertThat(live(stalling, even).run().verdict()).isEqualTo(Verdict.SAME);
        assertThat(live(stalling, even).figures("p99").run().verdict()).isEqualTo(Verdict.FASTER);

        // A mean 15% higher is beyond the threshold, and within what separate runs vary by.
        Model uneven = clock.model("m", call -> call % 200 == 199 ? 31 : 1);
        ComparisonReport usual = stored(even, uneven, run -> run).run();
        assertThat(verdicts(usual)).containsEntry("mean", Verdict.INCONCLUSIVE);
        assertThat(usual.verdict()).isEqualTo(Verdict.SAME);
        assertThat(usual.isUndecided()).isFalse();
        assertThat(usual.toString()).contains("(inconclusive)");
        assertThat(stored(even, uneven, run -> run).figures("mean").run().isUndecided())
                .isTrue();
    }

    @Test
    void theUserPicksFiguresAndTheirThresholds() {
        assertThat(verdicts(live(even, stalling).figures("median").run())).containsOnlyKeys("p50");
        assertThat(live(even, stalling)
                        .threshold("mean", 1)
                        .threshold("p99", 20)
                        .run()
                        .verdict())
                .isEqualTo(Verdict.SAME);
        assertThat(verdicts(live(even, even).figures("ttft").run())).containsEntry("ttft", Verdict.MISSING);
        assertThat(verdicts(live(even, stalling)
                        .figures("p99.9")
                        .timePerPair(Duration.ofMillis(1))
                        .run()))
                .containsEntry("p99.9", Verdict.SLOWER);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> live(even, even).figures("speed"))
                .withMessageContaining("use median, mean");
    }

    /** Ten tokens in 100 ms, of which the first takes so long. */
    private Model generator(double firstMillis) {
        return Model.ofStreaming("m", shape -> 1, (prompt, count, sink) -> {
            for (int token = 0; token < count; token++) {
                clock.advanceMillis(token == 0 ? firstMillis : (100 - firstMillis) / (count - 1));
                sink.token();
            }
        });
    }

    @Test
    void aGeneratorsFirstTokenAndItsPaceAreGated() {
        Shape shape = Shape.of(1).generating(10);
        assertThat(verdicts(live(generator(10), generator(80)).shapes(shape).run()))
                .contains(entry("p50", Verdict.SAME), entry("ttft", Verdict.SLOWER));
        assertThat(verdicts(stored(generator(80), generator(10), run -> run.generate(10))
                        .run()))
                .contains(entry("ttft", Verdict.FASTER), entry("tpot", Verdict.SLOWER));
    }

    @Test
    void tokenTimesReachTheCsvAndGithubFormats() {
        Report report = Benchmark.of(generator(19))
                .clock(clock)
                .generate(10)
                .warmup(0)
                .iterations(3)
                .run();
        List<List<String>> csv = report.format("csv")
                .lines()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        Function<String, Double> cell =
                name -> Double.valueOf(csv.get(1).get(csv.get(0).indexOf(name)));
        assertThat(cell.apply("generate_time_to_first_token_p50_ms")).isEqualTo(19);
        assertThat(cell.apply("generate_time_per_output_token_mean_ms")).isEqualTo(9);
        assertThat(report.format("github")).containsSubsequence("time to first token", "19.0", "time per token", "9.0");
    }

    @Test
    void allocationIsGatedButAFewBytesAreNot() {
        Function<Integer, Model> allocating = bytes -> Model.of("m", shape -> 1, input -> {
            clock.advanceMillis(10);
            return new byte[bytes];
        });
        assertThat(live(allocating.apply(16), allocating.apply(200_000)).run().verdict())
                .isEqualTo(Verdict.WORSE);
        assertThat(stored(allocating.apply(16), allocating.apply(200_000), run -> run)
                        .run()
                        .verdict())
                .isEqualTo(Verdict.WORSE);
        assertThat(live(allocating.apply(16), allocating.apply(160)).run().verdict())
                .isEqualTo(Verdict.SAME);
    }

    /** Heavy tails, and instances whose tails differ widely, with no threshold to hide behind. */
    @Test
    void falseAlarmsStayRareOverAllFiguresTogether() {
        Random random = new Random(1);
        Model noisy = Models.loadedBy("m", variant -> {
            double spread = 0.3 * Math.exp(0.3 * random.nextGaussian());
            return Models.loaded(clock.model("m", call -> Math.exp(spread * random.nextGaussian())));
        });
        // At a true rate of 5%, more than 16 of 200 would come about once in forty seeds.
        assertThat(IntStream.range(0, 200)
                        .filter(trial -> live(noisy, noisy)
                                .threshold(1e-6)
                                .pairs(5)
                                .timePerPair(Duration.ofMillis(1))
                                .seed(trial)
                                .run()
                                .hasRegression()))
                .hasSizeLessThanOrEqualTo(16);
    }

    @Test
    void outputsAreCheckedOnRequest() {
        record Answer(String label, List<float[]> scores) {}
        BiFunction<String, Float, Model> giving =
                (label, offset) -> Model.ofSeeded("m", (shape, random) -> random.nextFloat(), x -> {
                    clock.advanceMillis(10);
                    return new Answer(label, List.of(new float[] {x + offset, 2}));
                });
        Function<Model, Change> against = candidate -> {
            List<Change> changes = live(giving.apply("cat", 0f), candidate)
                    .checkOutputs(0.01)
                    .run()
                    .changes();
            return changes.get(changes.size() - 1);
        };
        assertThat(against.apply(giving.apply("cat", 0.01f)).verdict()).isEqualTo(Verdict.SAME);
        Change off = against.apply(giving.apply("cat", 0.5f));
        assertThat(off.verdict()).isEqualTo(Verdict.WORSE);
        assertThat(off.candidate()).isCloseTo(0.25, within(1e-6));
        assertThat(against.apply(giving.apply("dog", 0f)).verdict()).isEqualTo(Verdict.WORSE);
        assertThat(against.apply(giving.apply("cat", Float.NaN)).verdict()).isEqualTo(Verdict.WORSE);
        assertThat(against.apply(Model.ofVoid("m", shape -> 1, x -> clock.advanceMillis(10)))
                        .verdict())
                .isEqualTo(Verdict.MISSING);
    }
}
