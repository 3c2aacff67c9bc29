package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Replay;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.BenchmarkException;
import dev.tensorgauge.run.RunListener;
import dev.tensorgauge.run.StoppingRule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class BenchmarkTest {
    private final FakeClock clock = new FakeClock();

    private Benchmark of(Model model) {
        return Benchmark.of(model).clock(clock).warmup(0).iterations(3);
    }

    private static Result only(Report report) {
        assertThat(report.results()).hasSize(1);
        return report.results().get(0);
    }

    @Test
    void figuresAreThoseOfTheMeasuredCallsAlone() {
        // Calls take 500 and 400 ms to warm up, and then 1, 2, ... 100.
        Model model = clock.model("ramp", call -> call < 2 ? 500 - 100 * call : call - 1);
        Result row = only(of(model)
                .batchSizes(4)
                .sequenceLengths(10)
                .warmup(2)
                .iterations(100)
                .run());

        assertThat(row.iterations()).isEqualTo(100);
        assertThat(row.firstCallMs()).isEqualTo(500);
        assertThat(row.warmup().samples().durationsMs()).containsExactly(500, 400);
        Latency latency = row.latencyMs();
        assertThat(new double[] {
                    latency.p50(),
                    latency.median(),
                    latency.p95(),
                    latency.p99(),
                    latency.mean(),
                    latency.min(),
                    latency.max(),
                    latency.std()
                })
                .containsExactly(
                        new double[] {50.5, 50.5, 95.05, 99.01, 50.5, 1, 100, Math.sqrt(100 * 101 / 12.0)},
                        within(1e-9));
        assertThat(row.throughputSamplesPerSec()).isCloseTo(4000 / 50.5, within(1e-9));
        assertThat(row.tokensPerSec()).isCloseTo(40_000 / 50.5, within(1e-9));
        assertThat(row.confidence().samplesNeeded()).containsExactly(Map.entry("p99", 299L));
        assertThat(row.confidence().p99Ms().high()).isNull();
        assertThat(row.samples().startNanos()).startsWith(900_000_000L, 901_000_000L, 903_000_000L);
    }

    @Test
    void givenCountsAreExact() {
        AtomicInteger calls = new AtomicInteger();
        Benchmark.of(Model.of("count", shape -> 1, input -> calls.incrementAndGet()))
                .batchSizes(1, 8)
                .warmup(3)
                .iterations(7)
                .run();
        assertThat(calls).hasValue(20);
    }

    @Test
    void makingInputsAndClosingResultsAreNotTimed() {
        AtomicInteger closed = new AtomicInteger();
        Model model = Model.of("m", shape -> clock.advanceMillis(1000), input -> {
            clock.advanceMillis(2);
            return (AutoCloseable) () -> clock.advanceMillis(1000 + closed.incrementAndGet());
        });
        assertThat(only(of(model).run()).latencyMs().max()).isEqualTo(2);
        assertThat(closed).hasValue(3);
    }

    @Test
    void anInputThatIsReturnedIsNotClosed() {
        AtomicInteger closed = new AtomicInteger();
        of(Model.<AutoCloseable>ofVoid("m", shape -> closed::incrementAndGet, input -> {}))
                .run();
        assertThat(closed).hasValue(0);
    }

    @Test
    void inputsAreVariedSeededAndFromABoundedPool() {
        LongFunction<List<Long>> seen = seed -> {
            List<Long> inputs = new ArrayList<>();
            of(Model.ofSeeded("m", (shape, random) -> random.nextLong(), inputs::add))
                    .seed(seed)
                    .iterations(50)
                    .run();
            return inputs;
        };
        assertThat(seen.apply(1)).isEqualTo(seen.apply(1)).isNotEqualTo(seen.apply(2));
        assertThat(Set.copyOf(seen.apply(1))).hasSize(8);
    }

    @Test
    void whatWasNotMeasuredIsNull() throws IOException {
        Report report = of(clock.model("m", call -> 1)).iterations(1).run();
        JsonNode row = new ObjectMapper().readTree(report.toJson()).at("/results/0");
        for (String path : List.of(
                "/tokens_per_sec",
                "/sequence_length",
                "/precision",
                "/generate",
                "/accuracy",
                "/latency_ms/std",
                "/memory/weights_bytes")) {
            assertThat(row.at(path).isNull()).as(path).isTrue();
        }
        assertThat(row.at("/status").asText()).isEqualTo("ok");
        assertThat(row.at("/load/mmap_ms").asDouble(-1)).isZero();
        assertThat(Report.fromJson(report.toJson())).isEqualTo(report);
    }

    @Test
    void aFailureNamesTheShapeAndKeepsTheOtherRows() {
        Model model = Model.of("m", Shape::batchSize, size -> {
            if (size == 8) {
                throw new IOException("disk on fire");
            }
            return clock.advanceMillis(size);
        });
        Report report = of(model).batchSizes(1, 8, 32).run();
        assertThat(report.results()).extracting(Result::status).containsExactly(Status.OK, Status.FAILED, Status.OK);
        assertThat(report.results().get(1).reason()).contains("batch 8", "disk on fire");
        assertThat(report.toString()).contains("disk on fire");
        assertThatThrownBy(of(model).batchSizes(8)::run)
                .isInstanceOf(BenchmarkException.class)
                .hasMessageContaining("batch 8")
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void badValuesAreRefusedWhereTheyArrive() {
        Benchmark benchmark = of(clock.model("lambda", call -> 1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> benchmark.batchSizes(1, 0))
                .withMessage("batch size is 0; use 1 or more");
        assertThatIllegalArgumentException().isThrownBy(benchmark::batchSizes);
        assertThatIllegalArgumentException().isThrownBy(() -> benchmark.iterations(0));
        assertThatIllegalArgumentException().isThrownBy(() -> benchmark.rates(Double.NaN));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> benchmark.budget("p99<50"))
                .withMessageContaining("unit");
    }

    @Test
    void anAxisThatTheModelLacksIsRefused() {
        Model lambda = clock.model("lambda", call -> 1);
        assertThatIllegalArgumentException()
                .isThrownBy(of(lambda).precisions(Precision.INT8)::run)
                .withMessageContaining("no precisions");
        assertThatIllegalArgumentException()
                .isThrownBy(of(lambda).threads(2)::run)
                .withMessageContaining("callers");
        assertThatIllegalArgumentException()
                .isThrownBy(of(lambda).generate(2)::run)
                .withMessageContaining("ofStreaming");
        assertThatIllegalArgumentException()
                .isThrownBy(Benchmark.of(lambda).forks(1)::run)
                .withMessageContaining("Model.fromFactory");
    }

    @Test
    void measurementEndsAtItsPrecisionOrElseAtItsCap() {
        Result even = only(Benchmark.of(clock.model("even", call -> 10))
                .clock(clock)
                .warmup(0)
                .run());
        assertThat(even.iterations()).isEqualTo(100);
        Random random = new Random(1);
        Result noisy = only(Benchmark.of(clock.model("noisy", call -> 1 + 18 * random.nextDouble()))
                .clock(clock)
                .warmup(0)
                .run());
        assertThat(noisy.distribution().total()).isBetween(Duration.ofSeconds(5), Duration.ofMillis(5300));
    }

    @Test
    void aRunThatNeverSettlesStillGivesItsNumbersMarked() {
        Result row = only(Benchmark.of(clock.model("melting", call -> 300 * Math.pow(0.93, (double) call)))
                .clock(clock)
                .warmUpFor(Duration.ofSeconds(2))
                .iterations(3)
                .run());
        assertThat(row.isOk()).isTrue();
        assertThat(row.warmup().steady()).isFalse();
        assertThat(row.warnings())
                .anyMatch(warning -> warning.contains("not steady after 2.00 s") && warning.contains("longer warm-up"));
    }

    @Test
    void rulesCanBeReplaced() {
        StoppingRule untilFast = pass -> pass.calls() > 0 && pass.durationsMs()[(int) pass.calls() - 1] < 5
                ? StoppingRule.Decision.STOP
                : StoppingRule.Decision.proceed(1, Duration.ZERO);
        Result row = only(of(clock.model("m", call -> call < 6 ? 50 : 1))
                .warmup(untilFast)
                .measurement(StoppingRule.exactly(4))
                .run());
        assertThat(row.warmup().calls()).isEqualTo(7);
        assertThat(row.iterations()).isEqualTo(4);
    }

    @Test
    void aLongRunKeepsBoundedSamplesAndExactMoments() {
        Result row = only(of(clock.model("m", call -> 0.001 * (1 + call % 1000)))
                .iterations(200_000)
                .run());
        assertThat(row.samples().complete()).isFalse();
        assertThat(row.samples().durationNanos()).hasSizeBetween(4000, 10_000);
        assertThat(row.samples().startNanos()).isSorted();
        assertThat(row.latencyMs().mean()).isCloseTo(0.5005, within(1e-12));
        assertThat(row.latencyMs().p99()).isCloseTo(0.99, withinPercentage(0.1));
    }

    @Test
    void aStreamingModelGetsTokenFiguresWithItsStallsShown() {
        Model model = Model.ofStreaming("m", shape -> "prompt", (prompt, count, sink) -> {
            for (int token = 0; token < count; token++) {
                clock.advanceMillis(token == 0 ? 100 : token == 3 ? 70 : 10);
                sink.token();
            }
        });
        GenerateTimes times = only(of(model)
                        .batchSizes(2)
                        .sequenceLengths(50)
                        .generate(5)
                        .warmup(2)
                        .run())
                .generate();
        assertThat(times.prefillMs()).isEqualTo(100);
        assertThat(times.decodeMs()).isEqualTo(100);
        assertThat(times.prefillTokensPerSec()).isEqualTo(1000);
        assertThat(times.decodeTokensPerSec()).isEqualTo(80);
        assertThat(times.timePerOutputToken().mean()).isEqualTo(Duration.ofMillis(25));
        assertThat(times.tokenGaps().count()).isEqualTo(12);
        assertThat(times.tokenGaps().max()).isEqualTo(Duration.ofMillis(70));
        assertThat(times.gemmFfnMs()).isNull();
        assertThat(GenerateTimes.fromJson(times.toJson())).isEqualTo(times);
        assertThat(times.merge(times).decodeTokensPerSec()).isEqualTo(80);
    }

    @Test
    void aGeneratorThatStopsEarlyFails() {
        Model model = Model.ofStreaming("m", shape -> "prompt", (prompt, count, sink) -> sink.token());
        assertThatThrownBy(of(model).generate(5)::run).hasMessageContaining("gave 1 tokens of the 5");
    }

    @Test
    void anAsynchronousCallIsTimedUntilItCompletes() {
        Model model =
                Model.ofAsync("m", shape -> 1, input -> CompletableFuture.supplyAsync(() -> clock.advanceMillis(7)));
        assertThat(only(of(model).run()).samples().durationsMs()).containsOnly(7);
        Model never = Model.ofAsync("m", shape -> 1, input -> new CompletableFuture<>());
        assertThatThrownBy(of(never).timeout(Duration.ofMillis(1))::run)
                .hasMessageContaining("no result within 1.00 ms");
    }

    @Test
    void textsAreReplayedInTheirOrder() {
        List<List<String>> seen = new ArrayList<>();
        Result row = only(of(Model.ofTexts("m", seen::add))
                .texts(List.of("a", "b", "c"))
                .batchSizes(2)
                .run());
        assertThat(seen).containsExactly(List.of("a", "b"), List.of("c", "a"), List.of("a", "b"));
        assertThat(row.replay()).isEqualTo(new Replay(3, null, null, null, true));
    }

    @Test
    void aTimeBudgetCutsOneRowShortAndSkipsTheRest() {
        Report report = of(clock.model("m", call -> 1000))
                .batchSizes(1, 2, 3)
                .iterations(10)
                .timeBudget(Duration.ofSeconds(15))
                .run();
        assertThat(report.results()).extracting(Result::iterations).containsExactly(10L, 5L, null);
        assertThat(report.results().get(1).warnings())
                .anyMatch(warning -> warning.startsWith("cut short after 5 calls"));
        assertThat(report.results().get(2).status()).isEqualTo(Status.SKIPPED);
    }

    @Test
    void listenersHearEverythingAndMayThrow() {
        List<String> heard = new ArrayList<>();
        List<Duration> left = new ArrayList<>();
        RunListener listener = new RunListener() {
            @Override
            public void runStarted(int benchmarks) {
                heard.add("run of " + benchmarks);
            }

            @Override
            public void benchmarkStarted(String label) {
                heard.add(label);
            }

            @Override
            public void progressed(Progress progress) {
                left.add(progress.timeLeft());
            }

            @Override
            public void benchmarkCompleted(Result result) {
                heard.add("done");
            }

            @Override
            public void runCompleted(Report report) {
                heard.add("end");
                throw new IllegalStateException("a listener's own fault");
            }
        };
        of(clock.model("m", call -> 1000))
                .batchSizes(1, 2)
                .iterations(2)
                .listener(listener)
                .run();
        assertThat(heard).containsExactly("run of 2", "m batch 1", "done", "m batch 2", "done", "end");
        assertThat(left).extracting(Duration::toSeconds).containsExactly(3L, 2L, 1L, 0L);
    }

    @Test
    void slowCallsAreMatchedWithGcPauses() {
        Model model = clock.model("m", call -> {
            if (call % 10 == 0 && call < 70) {
                System.gc();
                return 50;
            }
            return 1 + 0.001 * call;
        });
        Result row = only(of(model).iterations(100).run());
        assertThat(row.tail().findings()).contains("7 of the 10 slowest calls overlap a GC pause");
    }

    @Test
    void allocationIsCountedOnAllThreads() {
        Model model = Model.ofAsync(
                "m",
                shape -> 1,
                input -> CompletableFuture.supplyAsync(() -> new byte[1 << 20], ForkJoinPool.commonPool()));
        assertThat(only(of(model).warmup(5).iterations(50).run()).memory().heapAllocatedBytesPerCall())
                .isCloseTo(0x1p20, withinPercentage(5));
    }

    @Test
    void aBudgetNeverPassesOnTooFewCalls() {
        Function<Benchmark, BudgetCheck.Outcome> outcome =
                benchmark -> benchmark.run().summary().models().get(0).budget();
        Model model = clock.model("m", call -> 100);
        assertThat(outcome.apply(of(model).budget("p99<200ms").iterations(298)))
                .isEqualTo(BudgetCheck.Outcome.UNDECIDED);
        assertThat(outcome.apply(of(model).budget("p99<200ms").iterations(299))).isEqualTo(BudgetCheck.Outcome.MET);
        assertThat(outcome.apply(of(model).budget("p99<50ms"))).isEqualTo(BudgetCheck.Outcome.BROKEN);
        assertThat(outcome.apply(of(model).budget("size<1GB"))).isEqualTo(BudgetCheck.Outcome.UNDECIDED);
        assertThat(only(Benchmark.of(model)
                                .clock(clock)
                                .warmup(0)
                                .budget("p99<200ms")
                                .run())
                        .iterations())
                .isEqualTo(299);
        assertThat(only(of(model).budget("mean<1ms").run())
                        .engineProfile()
                        .orElseThrow()
                        .ciFail())
                .isTrue();
    }

    @Test
    @Timeout(120)
    void aHungCallFailsItsRowEvenIfItIgnoresInterrupts() {
        CompletableFuture<Integer> never = new CompletableFuture<>();
        Model model = Model.of("m", Shape::batchSize, size -> switch (size) {
            case 1 -> never.get();
            case 2 -> never.join();
            default -> size;
        });
        try {
            List<Result> rows = Benchmark.of(model)
                    .batchSizes(1, 2, 3)
                    .warmup(0)
                    .iterations(2)
                    .timeout(Duration.ofSeconds(1))
                    .run()
                    .results();
            assertThat(rows).extracting(Result::status).containsExactly(Status.FAILED, Status.FAILED, Status.OK);
            assertThat(rows.subList(0, 2)).allMatch(row -> row.reason().contains("did not return within 1.00 s"));
            assertThat(rows.get(2).warnings()).anyMatch(warning -> warning.contains("still running"));
        } finally {
            never.complete(0);
            while (Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().equals("tensorgauge-caller"))) {
                Thread.onSpinWait();
            }
        }
    }

    @Test
    void aReportIsSavedAndANewerFormatIsRefusedByName(@TempDir Path folder) throws IOException {
        Report report = of(clock.model("m\u00e9", call -> 1)).run();
        Path file = folder.resolve("new folder/REPORT.JSON");
        report.save(file);
        assertThat(Report.load(file)).isEqualTo(report);
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Report.fromJson(report.toJson().replace("\"format_version\" : 1", "\"format_version\" : 2")))
                .withMessageContaining("format version 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> report.save(folder.resolve("r.xyz")))
                .withMessageContaining(".json");
    }
}
