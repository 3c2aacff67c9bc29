package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.Budget;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which a harness can report a figure that is not the model's. */
class TrueFiguresTest {
    private final FakeClock clock = new FakeClock();

    private static Result only(Benchmark benchmark) {
        return benchmark.run().results().get(0);
    }

    @Test
    void aRowStaysOnItsThreadsFromWarmUpToMeasurement() {
        List<Thread> threads = Collections.synchronizedList(new ArrayList<>());
        Model model = Model.of("m", shape -> 1, input -> threads.add(Thread.currentThread()));
        only(Benchmark.of(model).warmup(6).iterations(50).timeout(Duration.ofMinutes(1)));
        assertThat(Set.copyOf(threads)).hasSize(1).doesNotContain(Thread.currentThread());

        threads.clear();
        only(Benchmark.of(model).warmup(6).iterations(50).callers(3));
        assertThat(threads).hasSize(56);
        assertThat(Set.copyOf(threads.subList(0, 6))).hasSize(3).containsAll(threads);

        threads.clear();
        Benchmark.of(model, model)
                .warmup(1)
                .iterations(6)
                .timeBudget(Duration.ofMinutes(1))
                .run();
        assertThat(threads).containsOnly(Thread.currentThread());
    }

    /** Answers every request 2 s after it came, or after one of its places fell free. The last ends the waiting. */
    private final class SlowService implements NanoClock {
        private final Deque<Long> due = new ArrayDeque<>();
        private final Deque<CompletableFuture<Object>> replies = new ArrayDeque<>();
        private final Deque<Long> freeAt = new ArrayDeque<>();
        private int requests;

        SlowService(int places) {
            freeAt.addAll(Collections.nCopies(places, Long.MIN_VALUE));
        }

        CompletableFuture<Object> call() {
            CompletableFuture<Object> reply = new CompletableFuture<>();
            due.add(Math.max(clock.nanoTime(), freeAt.removeFirst()) + 2_000_000_000L);
            freeAt.add(due.getLast());
            replies.add(reply);
            if (++requests == 1000) {
                waitUntil(due.getLast());
            }
            return reply;
        }

        @Override
        public long nanoTime() {
            return clock.nanoTime();
        }

        @Override
        public void waitUntil(long deadline) {
            while (!due.isEmpty() && due.getFirst() <= deadline) {
                clock.waitUntil(due.removeFirst());
                replies.removeFirst().complete(0);
            }
            clock.waitUntil(deadline);
        }
    }

    @Test
    void anOpenLoopsThroughputLeavesOutItsDrain() {
        SlowService service = new SlowService(1000);
        Result row = only(Benchmark.of(Model.ofAsync("llm", shape -> 1, input -> service.call()))
                .clock(service)
                .warmup(0)
                .iterations(1000)
                .rates(200)
                .budget("throughput>180"));
        assertThat(row.latencyMs().p50()).isEqualTo(2000);
        // A thousand arrivals at random come within 10% of their rate in all but one schedule of 600.
        assertThat(row.throughputSamplesPerSec()).isCloseTo(200, withinPercentage(10));
        assertThat(row.budget().outcome()).isEqualTo(BudgetCheck.Outcome.MET);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 200, 250})
    void anOverloadedLoopsThroughputIsTheCapacity(int places) {
        SlowService service = new SlowService(places);
        Result row = only(Benchmark.of(Model.ofAsync("llm", shape -> 1, input -> service.call()))
                .clock(service)
                .warmup(0)
                .iterations(1000)
                .rates(400));
        assertThat(row.traffic().overloaded()).isTrue();
        assertThat(row.throughputSamplesPerSec()).isCloseTo(places / 2.0, withinPercentage(2));
    }

    private Model asynchronousGenerator(int emitted) {
        return new Model() {
            @Override
            public String name() {
                return "m";
            }

            @Override
            public Set<Axis> axes() {
                return Set.of(Axis.GENERATION);
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) {
                return shape -> new Workload<Integer>() {
                    @Override
                    public Integer input(int index, RandomGenerator random) {
                        return index;
                    }

                    @Override
                    public boolean isAsynchronous() {
                        return true;
                    }

                    @Override
                    public CompletableFuture<Integer> call(Integer input, TokenSink tokens) {
                        for (int token = 0; token < emitted; token++) {
                            clock.advanceMillis(1);
                            tokens.token();
                        }
                        return CompletableFuture.completedFuture(0);
                    }
                };
            }
        };
    }

    @Test
    void anAsynchronousOpenLoopCountsOnlyTokensThatCame() {
        Function<Integer, Benchmark> emitting = tokens -> Benchmark.of(asynchronousGenerator(tokens))
                .clock(clock)
                .sequenceLengths(4)
                .generate(3)
                .warmup(0)
                .iterations(20)
                .rates(1);
        assertThat(only(emitting.apply(3)).generate().tokenGaps().count()).isEqualTo(40);
        assertThatThrownBy(emitting.apply(0)::run).hasMessageContaining("gave 0 tokens of the 3");
    }

    @Test
    void requestsThatFailOrTimeOutHaveNoTimeToFirstToken() {
        AtomicInteger calls = new AtomicInteger();
        Model model = Model.ofStreaming("m", shape -> 1, (prompt, count, sink) -> {
            int kind = calls.getAndIncrement() % 3;
            clock.advanceMillis(kind == 0 ? 10 : kind == 1 ? 1 : 900);
            sink.token();
            if (kind == 1) {
                throw new IOException("cut off");
            }
        });
        LatencyStats first = only(Benchmark.of(model)
                        .clock(clock)
                        .generate(1)
                        .callers(1)
                        .timeout(Duration.ofMillis(500))
                        .warmup(0)
                        .iterations(30))
                .generate()
                .timeToFirstToken();
        assertThat(first.count()).isEqualTo(10);
        assertThat(List.of(first.min(), first.max())).containsOnly(Duration.ofMillis(10));
    }

    @Test
    void ratesThatDifferHaveLabelsThatDifferAndASearchEqualsItself() {
        Benchmark benchmark =
                Benchmark.of(clock.model("m", call -> 1)).clock(clock).warmup(0).callers(1);
        Report search = benchmark.budget("p95<20ms").search();
        assertThat(Comparison.ofReports(search, search).run().changes())
                .isNotEmpty()
                .allMatch(change -> change.verdict() == Verdict.SAME);
        assertThat(benchmark.rates(50, 100.2, 100.4).run().results())
                .extracting(Result::workload)
                .containsExactly("batch 1 c1 @50.0/s", "batch 1 c1 @100.2/s", "batch 1 c1 @100.4/s");
    }

    @Test
    void onlyTheHeapsOwnOutOfMemoryErrorAsksForMoreHeap() {
        Function<String, Benchmark> throwing = message -> Benchmark.of(Model.of("m", shape -> 1, input -> {
            throw new OutOfMemoryError(message);
        }));
        assertThatThrownBy(throwing.apply("Java heap space")::run).hasMessageContaining("raise -Xmx");
        assertThatThrownBy(throwing.apply("unable to create native thread")::run)
                .hasMessageContaining("native thread")
                .hasMessageNotContaining("-Xmx");
    }

    /** At batch size b its FFN does 90 GFLOP/s, and its limits then read as the b-th of these. */
    private Model withPeaks(double... peaks) {
        AtomicInteger asked = new AtomicInteger();
        return Models.loadedBy("m", variant -> new LoadedModel() {
            @Override
            public Workload<?> prepare(Shape shape) {
                return Models.profiledBy(
                        () -> clock.advanceMillis(1),
                        () -> List.of(new OpTime("up", "Linear", Role.FFN, true, 1_000_000, 90_000_000, 1000)));
            }

            @Override
            public Optional<DeviceLimits> limits() {
                return Optional.of(new DeviceLimits(peaks[asked.getAndIncrement()], 10, 1000));
            }
        });
    }

    private List<Result> rowsOf(Model model) {
        return Benchmark.of(model)
                .clock(clock)
                .batchSizes(1, 2)
                .warmup(0)
                .iterations(3)
                .run()
                .results();
    }

    @Test
    void rowsShareTheHighestLimitsAndNoneIsOverItsPeak() {
        assertThat(rowsOf(withPeaks(77, 150).onDevice(() -> "device")))
                .allSatisfy(row -> assertThat(row.breakdown().againstLimits()).containsExactly("ffn 60% of FMA peak"));
        assertThat(rowsOf(withPeaks(77, 80))).allSatisfy(row -> {
            assertThat(row.breakdown().limits()).isNull();
            assertThat(row.warnings()).anyMatch(warning -> warning.contains("limits are left out"));
        });
    }

    @Test
    void aStallInTheWarmUpIsToldButASlowStartIsNot() {
        Function<Integer, List<String>> stallingAt =
                at -> only(Benchmark.of(clock.model("m", call -> call == at ? 1000 : 1))
                                .clock(clock)
                                .warmup(100)
                                .iterations(100))
                        .warnings();
        assertThat(stallingAt.apply(50))
                .anyMatch(warning -> warning.startsWith("a call stalled for 1.00 s in a warm-up"));
        assertThat(stallingAt.apply(0)).noneMatch(warning -> warning.contains("stalled"));
    }

    /** Of 400 calls, the three slowest take 60 ms: p99 is 10 ms, and its interval reaches up to them. */
    @Test
    void aBudgetCanAskForTheEndOfTheInterval() {
        Result row = only(Benchmark.of(clock.model("m", call -> call % 130 == 129 ? 60 : 10))
                .clock(clock)
                .warmup(0)
                .iterations(400));
        assertThat(Stream.of("p99<50ms", "p99.high<50ms", "p99.high<61ms", "p99.high<9ms", "median.high<11ms"))
                .extracting(text -> Budget.parse(text).check(row).outcome().toString())
                .containsExactly("met", "undecided", "met", "broken", "met");
        Budget ends = Budget.parse("p99<50ms,max<1s,rss<1GB").atIntervalEnds();
        assertThat(ends).hasToString("p99.high<50ms,max<1s,rss<1GB");
        assertThat(ends.callsNeeded()).isEqualTo(368);
        assertThatIllegalArgumentException().isThrownBy(() -> Budget.parse("rss.high<1GB"));
    }

    @Test
    void aSearchsWinnerIsInsideTheBudgetToTheEndOfItsInterval() {
        Random random = new Random(1);
        Report report = Benchmark.of(clock.model("m", call -> -5 * Math.log(1 - random.nextDouble())))
                .clock(clock)
                .warmup(0)
                .callers(1)
                .budget("p99<70ms")
                .search();
        assertThat(report.results()
                        .get(report.summary().choice().row())
                        .confidence()
                        .p99Ms()
                        .high())
                .isLessThanOrEqualTo(70);
    }

    @Test
    void waitingForAProcessorIsTold() throws InterruptedException {
        assumeTrue(Host.nanosWaitingToRun() != null && Host.nanosWaitingToRun() > 0, "the kernel keeps no such count");
        AtomicBoolean busy = new AtomicBoolean(true);
        List<Thread> rivals = IntStream.range(0, 3 * Runtime.getRuntime().availableProcessors())
                .mapToObj(number -> Threads.daemon("rival", () -> {
                    while (busy.get()) {
                        Thread.onSpinWait();
                    }
                }))
                .toList();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Model working = Model.ofVoid("m", shape -> 1, input -> {
            long end = threads.getCurrentThreadCpuTime() + 20_000_000;
            while (threads.getCurrentThreadCpuTime() < end) {
                Thread.onSpinWait();
            }
        });
        try {
            Benchmark benchmark = Benchmark.of(working).warmup(0).iterations(10);
            assertThat(List.of(only(benchmark), only(benchmark.callers(1))))
                    .allMatch(row -> String.join("", row.warnings()).contains("waited for a processor"));
        } finally {
            busy.set(false);
            for (Thread rival : rivals) {
                rival.join();
            }
        }
    }
}
