package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Verdict;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sweeps at their defaults, on a simulated machine whose speed changes by 30% in spells of about 4 s. */
class NoisyMachineTest {
    private static final int SWEEPS = 200;

    private static final class Machine {
        final FakeClock clock = new FakeClock();
        private final Random random;
        private boolean slow;
        private long spellEnds = clock.nanoTime();

        Machine(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            slow = random.nextBoolean();
        }

        /** Each call scatters by 3%, and each instance has a bias of about 1%. */
        Model model(String name, double millis) {
            return Models.loadedBy(name, variant -> {
                double own = millis * Math.exp(0.01 * random.nextGaussian());
                return Models.loaded(clock.model(name, call -> own * pace() * Math.exp(0.03 * random.nextGaussian())));
            });
        }

        private double pace() {
            while (clock.nanoTime() - spellEnds >= 0) {
                slow = !slow;
                spellEnds += (long) (-4e9 * Math.log(1 - random.nextDouble()));
            }
            return slow ? 1.3 : 1;
        }
    }

    private static List<Relative> sweeps(double speed, boolean takesTurns) {
        return IntStream.range(0, SWEEPS)
                .mapToObj(seed -> {
                    Machine machine = new Machine(seed);
                    return Benchmark.of(machine.model("a", 15), machine.model("b", 15 / speed))
                            .clock(machine.clock)
                            .seed(seed)
                            .takeTurns(takesTurns)
                            .run()
                            .results()
                            .get(1)
                            .relative();
                })
                .toList();
    }

    private static boolean isDifferent(Relative relative) {
        return relative.verdict() == Verdict.FASTER || relative.verdict() == Verdict.SLOWER;
    }

    @Test
    void identicalVariantsAreAlmostNeverCalledDifferent() {
        List<Relative> found = sweeps(1, true);
        assertThat(found).allMatch(Relative::paired);
        assertThat(found).filteredOn(NoisyMachineTest::isDifferent).hasSizeLessThanOrEqualTo(SWEEPS * 2 / 100);
        assertThat(found)
                .filteredOn(relative -> relative.low() <= 1 && 1 <= relative.high())
                .hasSizeGreaterThanOrEqualTo(SWEEPS * 95 / 100);
    }

    @Test
    void aTrueTenPercentIsFound() {
        assertThat(sweeps(1.1, true))
                .filteredOn(relative -> relative.verdict() == Verdict.FASTER)
                .hasSizeGreaterThanOrEqualTo(SWEEPS * 90 / 100);
    }

    @Test
    void withoutTurnsTheSpellsShowInTheRatioButNotInTheVerdict() {
        List<Relative> found = sweeps(1, false);
        assertThat(found).noneMatch(Relative::paired);
        assertThat(found)
                .filteredOn(relative -> Math.abs(Math.log(relative.speed())) > 0.2)
                .hasSizeGreaterThan(SWEEPS / 10);
        assertThat(found).filteredOn(NoisyMachineTest::isDifferent).hasSizeLessThanOrEqualTo(SWEEPS * 2 / 100);
    }
}
