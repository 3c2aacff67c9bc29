package dev.tensorgauge.harness.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.FakeClock;
import dev.tensorgauge.harness.plan.Axes;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Circumstances;
import dev.tensorgauge.harness.plan.Conduct;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.Pooling;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.report.Tail;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.ForkOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class MemoryAdviceTest {
    private static final long MB = 1 << 20;
    private static final RowKey KEY =
            new RowKey("scratch", Variant.DEFAULT, Shape.of(1), new Traffic(1, null, false, 10));
    private static final Budget LATENCY = Budget.parse("max<50ms");

    /** Needs 100 MB during a call, and keeps none of it. */
    public static final class Scratch implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.of(
                    "scratch",
                    shape -> 100 << 20,
                    bytes -> ByteBuffer.allocate(bytes).getLong());
        }
    }

    private static Outcome row(long peakMb, long liveMb, double millis, int slowestInAGcPause) {
        FakeClock clock = new FakeClock();
        Row row = new Row(Benchmark.of(clock.model("m", call -> millis))
                .clock(clock)
                .callers(1)
                .warmup(0)
                .iterations(1)
                .run()
                .results()
                .get(0));
        row.memory = new Memory(null, null, peakMb * MB, Memory.FORK, null, null, liveMb * MB, 0, 0);
        row.tail = new Tail(10, slowestInAGcPause, 0, 0);
        row.budget = LATENCY.and(Budget.parse("rss<1GB")).check(row.build());
        return new Outcome.Measured(KEY, row.build(), Circumstances.NONE);
    }

    private final Result winner = row(900, 100, 1, 0).row();

    @Test
    void theContainerFollowsFromThePeakInTheAdvisedHeap() {
        MemoryAdvice.Sizes sizes = MemoryAdvice.of(winner, LATENCY, heap -> row(200, 100, 1, 0));
        // 1.5 x 100 + 64 = 214 and 1.25 x (200 + 224 - 100) = 405, each rounded up to 16 MB.
        assertThat(sizes.heapBytes()).isEqualTo(224 * MB);
        assertThat(sizes.containerBytes()).isEqualTo(416 * MB);
        assertThat(sizes.text()).contains("-Xmx224m", "416 MB", "headroom").doesNotContain("missed");
    }

    @ParameterizedTest
    @CsvSource({"0, 224", "6, 896"})
    void theHeapGrowsForSlowCallsOnlyIfCollectionsSlowedThem(int slowestInAGcPause, long expectedMb) {
        MemoryAdvice.Sizes sizes =
                MemoryAdvice.of(winner, LATENCY, heap -> row(200, 100, heap < 500 * MB ? 99 : 1, slowestInAGcPause));
        assertThat(sizes.heapBytes()).isEqualTo(expectedMb * MB);
    }

    @Test
    void aPeakOverItsLimitIsToldAndNotMetWithMoreHeap() {
        MemoryAdvice.Sizes sizes = MemoryAdvice.of(winner, LATENCY, heap -> row(2000, 100, 1, 6));
        assertThat(sizes.heapBytes()).isEqualTo(224 * MB);
        assertThat(sizes.text()).contains("missed the budget", "rss<1GB");
    }

    @Test
    void theAdvisedHeapHasRoomForWhatACallNeedsWhileItRuns() {
        ForkOptions large = ForkOptions.inherited().plusFlags("-Xms400m", "-Xmx400m");
        Plan plan = new Plan(
                List.of(Model.fromFactory(Scratch.class)),
                Axes.of(Variant.DEFAULT, Shape.of(1)),
                new Job(Pacing.counted(0, 0, 2), 1, 0, List.of(), null, Pooling.USUAL, null),
                new Goals(null, 0.03, List.of(), null, null, null, null, Map.of()),
                new Conduct(Hooks.NONE, true, 1, large, null, null, null, List.of()));
        Candidate candidate = plan.candidates().get(0);
        Run run = new Run(plan, List.of(candidate));
        Function<Candidate.Forking, Outcome> measure =
                forking -> Scheduler.measure(run, List.of(candidate.at(List.of(KEY), plan.job(), forking)))
                        .get(0);
        Result measured = measure.apply(candidate.forking()).row();
        assertThat(measured.memory().heapLiveBytes()).isBetween(1L, 20 * MB);
        Budget anyLatency = Budget.parse("max<1000s");
        List<Status> trials = new ArrayList<>();
        MemoryAdvice.Sizes sizes = MemoryAdvice.of(measured, anyLatency, heap -> {
            Outcome trial = measure.apply(MemoryAdvice.inHeap(large, heap));
            trials.add(trial.row().status());
            return trial.with(row -> row.budget = anyLatency.check(trial.row()));
        });
        assertThat(trials).containsExactly(Status.SKIPPED, Status.OK);
        assertThat(sizes.heapBytes()).isBetween(100 * MB, 200 * MB);
    }

    @Test
    void noSizeIsGivenThatDidNotRun() {
        Outcome late = new Outcome.Ended(KEY, Failure.outOfTime());
        MemoryAdvice.Sizes sizes = MemoryAdvice.of(winner, LATENCY, heap -> late);
        assertThat(sizes.heapBytes()).isNull();
        assertThat(sizes.containerBytes()).isNull();
        assertThat(sizes.text()).contains(Deadline.REASON);
    }
}
