package dev.tensorgauge.harness.judge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.harness.plan.Circumstances;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SpeedRatioTest {
    private static Outcome alone(long millis, double shareLost) {
        return alone(millis, 100, shareLost);
    }

    private static Outcome alone(long millis, int calls, double shareLost) {
        AtomicLong now = new AtomicLong();
        Result row = Benchmark.of(Model.of("m" + millis, shape -> 0, input -> now.addAndGet(millis * 1_000_000)))
                .clock(now::get)
                .warmup(0)
                .iterations(calls)
                .run()
                .results()
                .get(0);
        return new Outcome.Measured(
                new RowKey(row.model(), row.variant(), row.shape(), null),
                row,
                new Circumstances(List.of(), shareLost, false));
    }

    private static SpeedRatio against(long millis, double shareLost) {
        return SpeedRatio.of(alone(10, 0), alone(millis, shareLost)).orElseThrow();
    }

    @Test
    void anUnpairedRowIsNotFasterForWhatTheMachineTookFromTheOther() {
        assertThat(against(20, 0).verdict(0.03)).isEqualTo(Verdict.FASTER);

        SpeedRatio halfStolen = against(20, 0.5);
        assertThat(halfStolen.verdict(0.03)).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(halfStolen.margin()).isCloseTo(1.96 * Math.hypot(0.1, 0.1 + Math.log(2)), within(0.001));
        assertThat(against(20, 1).margin()).isFinite();
    }

    @Test
    void aDifferenceThatTheLostTimeCannotExplainIsStillShown() {
        assertThat(against(100, 0.5).verdict(0.03)).isEqualTo(Verdict.FASTER);
        assertThat(against(20, 0.05).verdict(0.03)).isEqualTo(Verdict.FASTER);
    }

    @Test
    void tooFewCallsToBoundAMedianShowNothing() {
        Outcome slow = alone(100, 0);
        assertThat(SpeedRatio.of(alone(10, 4, 0), slow).orElseThrow().verdict(0.03))
                .isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(SpeedRatio.of(slow, alone(10, 1, 0)).orElseThrow().verdict(0.03))
                .isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(SpeedRatio.of(alone(10, 5, 0), slow).orElseThrow().verdict(0.03))
                .isEqualTo(Verdict.FASTER);
    }
}
