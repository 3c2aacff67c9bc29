package dev.tensorgauge.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.FakeClock;
import dev.tensorgauge.profile.Span;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class WallClockTest {
    private final FakeClock clock = new FakeClock();
    private final TrainingMonitor monitor = TrainingMonitor.builder()
            .clock(clock)
            .firstStep(501)
            .hyperparameter("rate", 0.1)
            .build();

    private Map<String, Long> millisByPart() {
        return monitor.snapshot().wallClock().parts().stream()
                .collect(Collectors.toMap(WallClock.Part::label, part -> part.nanos() / 1_000_000));
    }

    @Test
    void everyMomentIsInOnePart() {
        try (Span epoch = monitor.section("epoch").time()) {
            for (int step = 0; step < 10; step++) {
                clock.advanceMillis(1);
                monitor.section("load").time(() -> clock.advanceMillis(20));
                try (Span ignored = monitor.step(4)) {
                    clock.advanceMillis(2);
                    monitor.section("forward").time(() -> {
                        clock.advanceMillis(3);
                        monitor.section("attention").time(() -> clock.advanceMillis(5));
                    });
                }
            }
        }
        assertThat(millisByPart())
                .isEqualTo(Map.of(
                        "between steps",
                        9L,
                        "load (between steps)",
                        180L,
                        "in steps, in no section",
                        20L,
                        "forward",
                        30L,
                        "attention",
                        50L));
        assertThat(monitor.snapshot().elapsedNanos()).isEqualTo(289_000_000);
    }

    @Test
    void timeUnderAnOpenStepIsNotBetweenSteps() {
        try (Span outer = monitor.step(1)) {
            for (int inner = 0; inner < 3; inner++) {
                clock.advanceMillis(7);
                try (Span ignored = monitor.step(1)) {
                    clock.advanceMillis(3);
                }
            }
        }
        assertThat(millisByPart()).isEqualTo(Map.of("in steps, in no section", 30L));
    }

    @Test
    void aResumedRunKeepsItsNumbersEpochsAndAWholeCurve() {
        for (int step = 1; step <= 100_000; step++) {
            try (Span ignored = monitor.step(2)) {
                clock.advanceMillis(1);
                monitor.record("seen", step);
            }
            if (step % 50_000 == 0) {
                monitor.endEpoch(3 + step / 50_000);
            }
        }
        TrainingSnapshot run = monitor.snapshot();
        assertThat(run.epochs())
                .containsExactly(
                        new Epoch(4, 50_500, 100_000, 50_000_000_000L, Map.of("seen", 25_000.5)),
                        new Epoch(5, 100_500, 100_000, 50_000_000_000L, Map.of("seen", 75_000.5)));
        assertThat(run.curves().get("seen").points()).hasSize(196).startsWith(new Curve.Point(1012, 256.5, 1, 512));
        assertThat(run.hyperparameters()).isEqualTo(Map.of("rate", "0.1"));
    }

    @Test
    void aMetricsSumIsExact() {
        Random random = new Random(1);
        ExactDoubleSum sum = new ExactDoubleSum();
        BigDecimal expected = BigDecimal.ZERO;
        for (double value : DoubleStream.concat(
                        DoubleStream.of(0, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, -0.1),
                        random.longs(500).mapToDouble(Double::longBitsToDouble).filter(Double::isFinite))
                .toArray()) {
            sum.add(value);
            expected = expected.add(new BigDecimal(value));
            assertThat(sum.value()).isEqualByComparingTo(expected);
        }
    }
}
