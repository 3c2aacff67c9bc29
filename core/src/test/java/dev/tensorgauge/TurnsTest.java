package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.RunListener;
import dev.tensorgauge.run.StoppingRule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Which rows take turns, and what becomes of those that can't. */
public class TurnsTest {
    private final FakeClock clock = new FakeClock();
    private final StringBuilder calls = new StringBuilder();

    private Model noting(String name, double millis) {
        return clock.model(name, call -> {
            calls.append(name);
            return millis;
        });
    }

    private Benchmark of(Model... models) {
        return Benchmark.of(models).clock(clock).warmup(2).iterations(12);
    }

    @Test
    void givenCountsAreExactAndListenersHearOfEachRowOnce() {
        List<String> heard = new ArrayList<>();
        Report report = of(noting("a", 10), noting("b", 5))
                .batchSizes(1, 2)
                .listener(new RunListener() {
                    @Override
                    public void benchmarkStarted(String label) {
                        heard.add("start " + label);
                    }

                    @Override
                    public void benchmarkCompleted(Result result) {
                        heard.add("end " + result.label());
                    }
                })
                .run();
        assertThat(calls.chars().filter(letter -> letter == 'a')).hasSize(2 * 14);
        assertThat(calls.chars().filter(letter -> letter == 'b')).hasSize(2 * 14);
        assertThat(calls.toString()).doesNotContain("aaaaaaa", "bbbbbbb");
        assertThat(heard).hasSize(8).doesNotHaveDuplicates();
        assertThat(report.results())
                .extracting(Result::label)
                .containsExactly("a batch 1", "a batch 2", "b batch 1", "b batch 2");
        assertThat(report.results().get(0).relative()).isNull();
        Relative relative = report.results().get(3).relative();
        assertThat(relative)
                .extracting(Relative::referenceRow, Relative::verdict, Relative::paired)
                .containsExactly(1, Verdict.FASTER, true);
        assertThat(relative.speed()).isCloseTo(2, within(1e-9));
    }

    @Test
    void turnsCanBeTurnedOff() {
        Report report = of(noting("a", 10), noting("b", 9)).takeTurns(false).run();
        assertThat(calls.toString()).isEqualTo("a".repeat(14) + "b".repeat(14));
        Relative relative = report.results().get(1).relative();
        assertThat(relative.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(relative.high() / relative.low()).isGreaterThan(1.5);
        assertThat(report.toString()).contains("inconclusive, unpaired", "did not take turns");
    }

    @Test
    void aRowsOwnTimesLeaveOutTheCallsThatFillItsCachesAgain() {
        AtomicReference<String> inCache = new AtomicReference<>("");
        Function<String, Model> cached =
                name -> clock.model(name, call -> inCache.getAndSet(name).equals(name) ? 2 : 9);
        assertThat(Benchmark.of(cached.apply("a"), cached.apply("b"))
                        .clock(clock)
                        .run()
                        .results())
                .allMatch(row -> row.latencyMs().max() == 2);
    }

    @Test
    void rowsMeetTheSameInputsInEachRound() {
        Function<String, Model> uneven =
                name -> Model.ofSeeded(name, (shape, random) -> 20 + 200 * random.nextDouble(), clock::advanceMillis);
        Relative relative = Benchmark.of(uneven.apply("a"), uneven.apply("b"))
                .clock(clock)
                .threshold(0.05)
                .run()
                .results()
                .get(1)
                .relative();
        assertThat(relative).extracting(Relative::speed, Relative::verdict).containsExactly(1.0, Verdict.SAME);
    }

    @Test
    void closedLoopsTakeTurnsAndOpenLoopsCannot() {
        Benchmark both =
                Benchmark.of(noting("a", 10), noting("b", 5)).clock(clock).warmup(1);
        Result closed = both.callers(1).run().results().get(1);
        assertThat(closed.relative().paired()).isTrue();
        assertThat(closed.throughputSamplesPerSec()).isCloseTo(200, withinPercentage(0.1));
        assertThat(both.rates(20).run().results().get(1).relative().paired()).isFalse();
    }

    /** At most so many of its variants can be loaded at once. */
    private Model scarce(int room) {
        Semaphore places = new Semaphore(room);
        return Models.loadedBy("m", variant -> {
            if (!places.tryAcquire()) {
                throw new IllegalStateException("already loaded");
            }
            return new Models.Calling(clock.model("m", call -> 12.0 / variant.threads())) {
                @Override
                public void close() {
                    places.release();
                }
            };
        });
    }

    @Test
    void aModelThatCannotBeLoadedTwiceGoesOneAtATime() {
        List<Result> rows = of(scarce(1)).threads(1, 2, 3).run().results();
        assertThat(rows).allMatch(row -> row.iterations() == 12);
        assertThat(rows.subList(1, 3)).allSatisfy(row -> {
            assertThat(row.relative().paired()).isFalse();
            assertThat(row.warnings()).anyMatch(warning -> warning.contains("measured alone, and is not paired"));
        });
    }

    @Test
    void variantsThatDoNotAllFitTakeTurnsWithTheReferenceInGroups() {
        List<Result> rows =
                Benchmark.of(scarce(2)).clock(clock).threads(1, 2, 3, 4).run().results();
        assertThat(rows.subList(1, 4)).allSatisfy(row -> {
            assertThat(row.relative().paired()).isTrue();
            assertThat(row.relative().speed()).isCloseTo(row.threads(), within(1e-6));
        });
    }

    @Test
    void aVariantThatFailsLeavesTheOthersPaired() {
        Model unloadable = Models.loadedBy("broken", variant -> {
            throw new IOException("no weights");
        });
        Model fragile = clock.model("fragile", call -> (double) Math.floorDiv(10L, 6 - call));
        List<Result> rows =
                of(noting("a", 10), unloadable, fragile, noting("b", 5)).run().results();
        assertThat(rows).extracting(Result::status).containsExactly(Status.OK, Status.FAILED, Status.FAILED, Status.OK);
        assertThat(rows.get(1).reason()).contains("no weights");
        assertThat(rows.get(3).relative().paired()).isTrue();
    }

    @Test
    void resumedRowsTakeTurnsWithTheReferenceAgainUnlessCallsWereCounted(@TempDir Path folder) {
        Model[] models = {noting("a", 10), noting("b", 5), noting("c", 20)};
        Function<Integer, Benchmark> first =
                count -> Benchmark.of(Arrays.copyOf(models, count)).clock(clock).journal(folder.resolve("open.json"));
        Result measuredBefore = first.apply(2).run().results().get(0);
        calls.setLength(0);
        List<Result> rows = first.apply(3).run().results();
        assertThat(calls.toString()).contains("a", "c").doesNotContain("b");
        assertThat(rows.get(0)).isEqualTo(measuredBefore);
        assertThat(rows.subList(1, 3)).allMatch(row -> row.relative().paired());

        Path counted = folder.resolve("counted.json");
        of(models[0], models[1]).journal(counted).run();
        calls.setLength(0);
        rows = of(models).journal(counted).run().results();
        assertThat(calls.toString()).isEqualTo("c".repeat(14));
        assertThat(rows.subList(1, 3))
                .extracting(row -> row.relative().paired())
                .containsExactly(true, false);
    }

    @Test
    void aDevicesEnergyIsThatOfEachRowsOwnTurns() {
        double[] joules = {0};
        DeviceProbe probe = new DeviceProbe() {
            @Override
            public String name() {
                return "device";
            }

            @Override
            public OptionalDouble energyJoules() {
                return OptionalDouble.of(joules[0]);
            }
        };
        Function<Integer, Model> drawing = each -> clock.model("m" + each, call -> {
                    joules[0] += each;
                    return 10;
                })
                .onDevice(probe);
        assertThat(Benchmark.of(drawing.apply(1), drawing.apply(3))
                        .clock(clock)
                        .run()
                        .results())
                .extracting(row -> row.device().joulesPerSample())
                .containsExactly(1.0, 3.0);
    }

    /** Notes each call's parameter and process in one file. */
    public static final class Noting implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.ofParameters(
                    "index",
                    variant -> Model.of(
                            "m",
                            shape -> 1,
                            input -> Files.writeString(
                                    Path.of(arguments.get(0)),
                                    variant.intParameter("efSearch") + " "
                                            + ProcessHandle.current().pid() + "\n",
                                    StandardOpenOption.CREATE,
                                    StandardOpenOption.APPEND)));
        }
    }

    @Test
    void forksTakeTurnsOverAUsersParameter(@TempDir Path folder) throws IOException {
        Path notes = folder.resolve("calls");
        Report report = Benchmark.of(Model.fromFactory(Noting.class, notes.toString()))
                .parameter("efSearch", 16, 64)
                .forks(2)
                .warmup(1)
                .iterations(6)
                .run();
        List<String> lines = Files.readAllLines(notes);
        assertThat(lines).hasSize(2 * 2 * 7);
        assertThat(Set.copyOf(lines)).as("each variant in two JVMs of its own").hasSize(4);
        assertThat(Set.copyOf(lines.subList(2, 4))).as("the first round").hasSize(2);
        assertThat(report.results())
                .extracting(row -> row.parameters().get("efSearch"))
                .containsExactly("16", "64");
        assertThat(report.results().get(1).relative().paired()).isTrue();
    }

    /** Each call leaves a helper thread spinning for 30 ms, as a runtime's pool does. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aTurnWaitsUntilTheLastRowsThreadsHaveStoppedSpinning() {
        AtomicInteger spinning = new AtomicInteger();
        Model spins = Model.ofVoid("spins", shape -> 1, input -> {
            spinning.incrementAndGet();
            AtomicBoolean begun = new AtomicBoolean();
            new Thread(() -> {
                        long end = System.nanoTime() + 30_000_000;
                        begun.set(true);
                        while (System.nanoTime() < end) {
                            Thread.onSpinWait();
                        }
                        spinning.decrementAndGet();
                    })
                    .start();
            while (!begun.get()) {
                Thread.onSpinWait();
            }
        });
        List<Integer> met = new ArrayList<>();
        Benchmark.of(spins, Model.of("other", shape -> 1, input -> met.add(spinning.get())))
                .warmup(1)
                .iterations(11)
                .run();
        // A thread that a collection has stopped looks idle for that moment.
        assertThat(met).filteredOn(count -> count == 0).hasSizeGreaterThan(8);
    }

    @Test
    @Timeout(60)
    void closedLoopsEndThoughTheCapFallsBetweenTwoCalls() {
        // Closing a result is not timed, and takes the clock past the cap.
        Function<Integer, Model> slowToClose = millis -> Model.of("m" + millis, shape -> 1, input -> {
            clock.advanceMillis(millis);
            return (AutoCloseable) () -> clock.advanceMillis(3000);
        });
        Result row = Benchmark.of(slowToClose.apply(2), slowToClose.apply(1))
                .clock(clock)
                .warmup(0)
                .callers(1)
                .run()
                .results()
                .get(1);
        assertThat(row.relative().speed()).isCloseTo(2, within(1e-9));
    }

    @Test
    void aRoundInWhichNoRequestCompletedIsNoEvidence() {
        Model flaky = clock.model("flaky", call -> {
            if (call > 3 && call < 10) {
                throw new IllegalStateException("busy");
            }
            return 5;
        });
        Relative relative =
                of(noting("a", 10), flaky).callers(1).run().results().get(1).relative();
        assertThat(relative.speed()).isCloseTo(2, within(1e-9));
        assertThat(relative.verdict()).isEqualTo(Verdict.FASTER);
    }

    @Test
    void aFewCountedCallsOfSeveralCallersAreNotCutIntoTurnsThatEmptyTheirQueue() {
        Queue<String> order = new ConcurrentLinkedQueue<>();
        Function<String, Model> model = name -> clock.model(name, call -> {
            order.add(name);
            return 10;
        });
        Result row = of(model.apply("a"), model.apply("b"))
                .callers(8)
                .iterations(48)
                .run()
                .results()
                .get(1);
        assertThat(String.join("", order)).contains("a".repeat(48), "b".repeat(48));
        assertThat(row.relative().paired()).isFalse();
    }

    @Test
    void aRowThatRunsOutOfNativeMemoryBesideAnotherIsMeasuredAlone() {
        AtomicInteger loaded = new AtomicInteger();
        Model large = Models.loadedBy("m", variant -> {
            loaded.incrementAndGet();
            return new Models.Calling(clock.model("m", call -> {
                if (variant.threads() == 2 && loaded.get() > 1) {
                    throw new OutOfMemoryError("Cannot reserve 8 bytes of direct buffer memory");
                }
                return 5;
            })) {
                @Override
                public void close() {
                    loaded.decrementAndGet();
                }
            };
        });
        List<Result> rows = of(large).threads(1, 2).run().results();
        assertThat(rows).allMatch(Result::isOk);
        assertThat(rows.get(1).warnings()).anyMatch(warning -> warning.contains("measured alone"));
    }

    @Test
    void aTimeBudgetThatCannotWarmEveryVariantStillMeasuresTheFirst() {
        List<Result> rows = Benchmark.of(Models.loadedBy("m", variant -> Models.loaded(noting("m", 50))))
                .clock(clock)
                .threads(1, 2, 3, 4, 5, 6, 7, 8)
                .warmup(100)
                .timeBudget(Duration.ofSeconds(30))
                .run()
                .results();
        assertThat(rows.subList(0, 3))
                .allMatch(row -> row.isOk() && row.latencyMs().p50() == 50);
        assertThat(rows.get(7).status()).isEqualTo(Status.SKIPPED);
    }

    @Test
    void aResumedRunKeepsTheForksThatHadFinished(@TempDir Path folder) throws IOException {
        Path notes = folder.resolve("calls");
        Path journal = folder.resolve("journal.json");
        Benchmark sweep = Benchmark.of(Model.fromFactory(Noting.class, notes.toString()))
                .parameter("efSearch", 16, 64)
                .forks(2)
                .warmup(1)
                .iterations(6)
                .journal(journal);
        sweep.run();
        // As a kill in the second forks leaves it.
        Files.write(
                journal,
                Files.readAllLines(journal).stream()
                        .takeWhile(line -> !line.contains("\"row\":"))
                        .toList());
        Files.delete(notes);
        assertThat(Report.load(journal).summary().ok()).isZero();

        List<Result> rows = sweep.run().results();
        assertThat(Files.readAllLines(notes)).hasSize(2 * 7);
        assertThat(rows).allMatch(row -> row.iterations() == 12);
        assertThat(rows.get(1).relative().paired()).isTrue();
    }

    @Test
    void aUsersRuleIsFirstAskedAfterTheWarmUp() {
        List<Integer> callsBeforeEachQuestion = new ArrayList<>();
        Benchmark.of(noting("a", 10))
                .clock(clock)
                .warmup(7)
                .measurement(pass -> {
                    callsBeforeEachQuestion.add(calls.length());
                    return StoppingRule.exactly(3).decide(pass);
                })
                .run();
        assertThat(callsBeforeEachQuestion).startsWith(7).endsWith(10);
    }
}
