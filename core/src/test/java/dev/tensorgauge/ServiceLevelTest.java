package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.run.Prices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceLevelTest {
    private final FakeClock clock = new FakeClock();
    private final AtomicInteger requests = new AtomicInteger();

    /** Eleven tokens, 10 ms apart, of which the first takes 100 ms; but in every tenth request 400 ms. */
    private final Model generator = Model.ofStreaming("generator", shape -> shape, (prompt, count, sink) -> {
        clock.advanceMillis(requests.incrementAndGet() % 10 == 0 ? 390 : 90);
        for (int token = 0; token < count; token++) {
            clock.advanceMillis(10);
            sink.token();
        }
    });

    private Benchmark benchmark() {
        return Benchmark.of(generator)
                .sequenceLengths(20)
                .generate(11)
                .clock(clock)
                .warmup(0)
                .iterations(400);
    }

    @ParameterizedTest
    @CsvSource({
        "ttft.median<101ms, MET",
        "ttft.p99<399ms, BROKEN",
        "ttft.p99.high<401ms, MET",
        "ttft.p89.high<101ms, UNDECIDED",
        "ttft.p99.9<401ms, UNDECIDED",
        "ttft.mean<131ms, MET",
        "tpot.p95<9ms, BROKEN",
        "gap.p99.9<11ms, MET",
        "gap.max<9ms, BROKEN",
        "ttft.p50<200ms;goodput>3.9, MET",
        "ttft.p50<200ms;goodput>4, BROKEN",
        "goodput>1, UNDECIDED"
    })
    void budgetsLimitTheTimesOfTokens(String budget, BudgetCheck.Outcome expected) {
        assertThat(benchmark().budget(budget).run().results().get(0).budget().outcome())
                .isEqualTo(expected);
    }

    @Test
    void goodputAndCostFollowFromTheBudgetAndThePrices() {
        Report report = benchmark()
                .budget("ttft.p50<200ms,tpot.p99<20ms")
                .prices(new Prices(1, 2, 3.6))
                .run();
        Serving served = Report.fromJson(report.toJson()).results().get(0).serving();
        // Ten requests take 2.3 s, and nine of them are good. Each costs 20 + 22 millionths, and 230 for its time.
        assertThat(served.goodput()).isCloseTo(9 / 2.3, within(1e-9));
        assertThat(served.costPerMillionTokens()).isCloseTo(272 / 11.0, within(1e-9));
    }

    @Test
    void aSearchHoldsTheTimeToFirstTokenWithItsQueue() {
        Report report = benchmark().callers(1).budget("ttft.p90<700ms").search();
        // A lone caller can serve 4.35 a second, and its queue breaks the limit well before that.
        assertThat(report.summary().deployment().requestsPerSec()).isBetween(1.0, 3.5);
        Result winner = report.results().get(report.summary().choice().row());
        assertThat(winner.generate().timeToFirstToken().percentile(90))
                .isBetween(Duration.ofMillis(400), Duration.ofMillis(700));
    }

    @Test
    void thePageHasTheCurveWithItsKnee() throws IOException {
        Report report = benchmark().iterations(2000).rates(0.5, 1, 2.5, 4, 4.3).run();
        // By Pollaczek and Khinchine, these rates over their mean latencies are 2.0, 3.7, 5.9, 2.2 and 0.4.
        assertThat(report.format("html")).contains("The knee is at 1x20+11 c1 @2.50/s");
        report.save(Path.of("target/pages/service.html"));
    }

    @Test
    void aClientThatCannotKeepItsScheduleIsToldOn() {
        Model slowToStart = Model.ofStreamingAsync("client", (prompt, most, sink) -> {
            clock.advanceMillis(30);
            sink.token();
            return CompletableFuture.completedFuture(prompt);
        });
        Function<Double, Result> at = rate -> Benchmark.of(slowToStart)
                .generate(4)
                .clock(clock)
                .warmup(0)
                .iterations(200)
                .rates(rate)
                .run()
                .results()
                .get(0);
        assertThat(at.apply(25.0).warnings()).anyMatch(warning -> warning.contains("fell behind its schedule"));
        assertThat(at.apply(0.01).serving().lagP99Ms()).isZero();
    }

    /** Its request takes 30 ms to make, and is answered 100 ms after it has left. */
    private Benchmark slowToMakeRequests() {
        Model client = Model.ofStreamingAsync("client", (prompt, most, sink) -> {
            clock.advanceMillis(30);
            sink.sending();
            clock.advanceMillis(100);
            sink.token();
            // Too late to move the start.
            sink.sending();
            return CompletableFuture.completedFuture(prompt);
        });
        return Benchmark.of(client).generate(4).clock(clock).warmup(0).iterations(20);
    }

    @Test
    void aRequestIsTimedFromWhenItLeaves() {
        for (Benchmark benchmark : List.of(
                slowToMakeRequests(),
                slowToMakeRequests().callers(1),
                slowToMakeRequests().rates(0.001))) {
            RequestTimes times = benchmark.run().results().get(0).serving().times();
            assertThat(times.firstToken()).hasSize(20).containsOnly(100_000_000L);
            assertThat(times.latency()).containsOnly(100_000_000L);
        }
    }

    @Test
    void theMakingOfARequestCountsAsLag() {
        Result row = slowToMakeRequests().rates(0.001).run().results().get(0);
        assertThat(row.serving().lagP99Ms()).isCloseTo(30, within(0.1));
        assertThat(row.warnings()).anyMatch(warning -> warning.contains("fell behind its schedule"));
    }

    @Test
    void aGeneratorOfTextsGetsThemAndIsWarnedOfRepeats() {
        List<String> prompts = new ArrayList<>();
        Model client = Model.ofStreaming("client", (prompt, most, sink) -> {
            prompts.add(prompt);
            clock.advanceMillis(5);
            sink.token();
        });
        Result row = Benchmark.of(client)
                .texts(List.of("a", "b"))
                .generate(4)
                .clock(clock)
                .warmup(0)
                .iterations(3)
                .run()
                .results()
                .get(0);
        assertThat(prompts).containsExactly("a", "b", "a");
        assertThat(row.warnings()).anyMatch(warning -> warning.contains("prefix cache"));
    }
}
