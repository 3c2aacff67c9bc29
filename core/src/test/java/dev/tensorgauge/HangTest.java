package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.BenchmarkException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nothing outlives the timeout or the time budget. Each of these waits in real time for something that never comes. */
@Timeout(120)
class HangTest {
    private static final Duration BRIEF = Duration.ofMillis(500);

    private final CompletableFuture<Object> never = new CompletableFuture<>();
    private final Model quick = Model.of("quick", shape -> 1, input -> 2);

    @AfterEach
    void freeWhatWasLeftBehind() throws InterruptedException {
        never.complete(0);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("tensorgauge-caller")) {
                thread.join();
            }
        }
    }

    private static Benchmark of(Model... models) {
        return Benchmark.of(models).warmup(0).iterations(2);
    }

    private Model hangingInItsLoad(Callable<Object> hang) {
        return Models.loadedBy("m", variant -> {
            hang.call();
            return Models.loaded(quick);
        });
    }

    @Test
    void aLoadEndsAtTheTimeoutEvenIfItIgnoresInterrupts() {
        assertThatThrownBy(of(hangingInItsLoad(never::join)).timeout(BRIEF)::run)
                .isInstanceOf(BenchmarkException.class)
                .hasMessageContainingAll("loading failed", "hung", "raise the timeout");
    }

    @Test
    void aLoadMayTakeLongerThanACall() {
        Model slowToLoad = hangingInItsLoad(() -> {
            Thread.sleep(3 * BRIEF.toMillis());
            return 0;
        });
        assertThat(of(slowToLoad).timeout(BRIEF).run().results().get(0).isOk()).isTrue();
    }

    @Test
    void aLoadEndsAtTheTimeBudget() {
        assertThatThrownBy(of(hangingInItsLoad(never::get)).timeBudget(BRIEF)::run)
                .hasMessageContaining("the time budget ran out");
    }

    @Test
    void aCallThatTheTimeBudgetCutsOffLeavesTheRowItsEarlierCalls() {
        AtomicInteger calls = new AtomicInteger();
        Result row = of(Model.of("m", shape -> 1, input -> calls.incrementAndGet() > 3 ? never.get() : 1))
                .iterations(10)
                .timeBudget(Duration.ofSeconds(2))
                .run()
                .results()
                .get(0);
        assertThat(row.iterations()).isEqualTo(3);
        assertThat(row.warnings()).anyMatch(warning -> warning.startsWith("cut short after 3 calls"));
    }

    @Test
    void aBreakdownEndsAtTheTimeBudget() {
        Model model = Models.loadedBy(
                "m", variant -> shape -> Models.profiledBy(() -> {}, () -> List.of((OpTime) never.get())));
        assertThatThrownBy(of(model).timeBudget(BRIEF)::run).hasMessageContaining("the time budget ran out");
    }

    @Test
    void anAccuracyPassEndsAtTheTimeBudgetAndTheRowKeepsItsFigures() {
        Model model = Models.loadedBy("m", variant -> new Models.Calling(quick) {
            @Override
            public Evaluator evaluator() {
                return text -> (Evaluator.Output) never.get();
            }
        });
        Result row = of(model)
                .accuracy()
                .timeBudget(Duration.ofSeconds(2))
                .run()
                .results()
                .get(0);
        assertThat(row.iterations()).isEqualTo(2);
        assertThat(row.warnings())
                .anyMatch(warning -> warning.startsWith("accuracy was not measured: the time budget"));
    }

    @Test
    void aComparisonEndsAtItsTimeoutOrItsTimeBudget() {
        assertThatIllegalStateException()
                .isThrownBy(Comparison.of(quick, Model.of("m", shape -> 1, input -> never.join()))
                        .warmup(1)
                        .timeout(BRIEF)::run)
                .withMessageContaining("did not return within 500 ms");
        ComparisonReport report = Comparison.of(quick, Model.of("m", shape -> 1, input -> never.get()))
                .warmup(1)
                .timeBudget(BRIEF)
                .run();
        assertThat(report.verdict()).isEqualTo(Verdict.MISSING);
        assertThat(report.warnings()).anyMatch(warning -> warning.contains("cut short after 0 pairs"));
    }

    @Test
    void anAsynchronousSubmitThatBlocksTimesOut() {
        Semaphore connections = new Semaphore(5);
        Model client = Model.ofAsync("client", shape -> 1, input -> {
            connections.acquire();
            return CompletableFuture.completedFuture(input);
        });
        TrafficStats traffic = of(client)
                .rates(200)
                .iterations(20)
                .timeout(BRIEF)
                .run()
                .results()
                .get(0)
                .traffic();
        assertThat(traffic.completed()).isEqualTo(5);
        assertThat(traffic.timeouts() + traffic.rejected()).isEqualTo(15);
    }

    @Test
    void aVeryLowRateIsNotWaitedFor() {
        Benchmark rare = Benchmark.of(quick).warmup(0).rates(0.001).measureFor(Duration.ofMillis(100));
        assertThat(rare.run().results().get(0).iterations()).isOne();
        assertThat(rare.iterations(5)
                        .timeBudget(Duration.ofSeconds(2))
                        .run()
                        .results()
                        .get(0)
                        .warnings())
                .anyMatch(warning -> warning.startsWith("cut short after 1 calls"));
    }
}
