package dev.tensorgauge.monitor;

import static dev.tensorgauge.monitor.SimulatedLoop.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FindingsTest {
    private static final int RUNS = 100;
    private static final java.util.logging.Logger LOG =
            java.util.logging.Logger.getLogger(TrainingMonitor.class.getName());

    static {
        LOG.setUseParentHandlers(false);
    }

    /** Plants a trouble, and returns what tells a finding of the right cause. */
    interface Trouble {
        Predicate<Finding> plant(SimulatedLoop loop);
    }

    private static Arguments trouble(String name, Finding.Kind kind, Trouble trouble) {
        return Arguments.of(Named.of(name, trouble), kind);
    }

    static Stream<Arguments> troubles() {
        return Stream.of(
                trouble("a slow loader", Finding.Kind.INPUT_BOUND, loop -> {
                    loop.loadingMillis = step -> 1.5 * loop.stepMillis;
                    return found -> found.message().contains("between steps") && Math.abs(found.share() - 0.54) < 0.06;
                }),
                trouble("a loader that delivers in bursts", Finding.Kind.INPUT_BOUND, loop -> {
                    loop.loadingMillis = step -> step % 8 == 0 ? 12 * loop.stepMillis : 0;
                    return found -> found.share() > 0.4;
                }),
                trouble("a checkpoint in the step", Finding.Kind.STALLS, loop -> {
                    loop.forwardMillis = step -> step % 50 == 0 ? 10 * loop.stepMillis : 0;
                    return found -> found.message().contains("every 50 steps")
                            && found.subject().equals(loop.hasSections ? "forward" : "in steps, in no section")
                            && found.steps().stream()
                                            .filter(step -> step % 50 == 0)
                                            .count()
                                    > 0.4 * loop.steps / 50;
                }),
                trouble("a checkpoint between steps", Finding.Kind.STALLS, loop -> {
                    loop.loadingMillis = step -> step % 100 == 0 ? 20 * loop.stepMillis : 0;
                    return found -> found.message().contains("every 100 steps")
                            && found.subject().equals("between steps");
                }),
                trouble("long collections", Finding.Kind.STALLS, loop -> {
                    loop.gcMillis = step -> new Random(step * 7919L).nextInt(41) == 0 ? 15 * loop.stepMillis : 0;
                    return found -> found.subject().equals("GC");
                }),
                trouble("a forward pass that grows", Finding.Kind.SLOWING, loop -> {
                    loop.forwardMillis = step -> loop.stepMillis * step / loop.steps;
                    return found -> found.message().contains(loop.hasSections ? "'forward'" : "within the step");
                }),
                trouble("a loss that explodes at the end", Finding.Kind.DIVERGING, loop -> {
                    IntToDoubleFunction sound = loop.loss;
                    loop.loss = step ->
                            sound.applyAsDouble(step) * Math.pow(1e6, Math.max(0, step - loop.steps + 20) / 20.0);
                    return found -> found.subject().equals("loss");
                }),
                trouble("a loss that climbs back", Finding.Kind.DIVERGING, loop -> {
                    IntToDoubleFunction sound = loop.loss;
                    loop.loss = step -> sound.applyAsDouble(step) + 8 * Math.max(0, (double) step / loop.steps - 0.5);
                    return found -> found.subject().equals("loss");
                }),
                trouble("a NaN", Finding.Kind.NON_FINITE, loop -> {
                    IntToDoubleFunction sound = loop.loss;
                    loop.loss = step -> step >= 700 ? Double.NaN : sound.applyAsDouble(step);
                    return found -> found.steps().equals(List.of(700L));
                }),
                trouble("validation that turns up", Finding.Kind.OVERFITTING, loop -> {
                    loop.loss = step -> 3 * Math.exp(-2.0 * step / loop.steps);
                    loop.validationLoss = step -> 1 + 4 * Math.pow((double) step / loop.steps - 0.5, 2);
                    return found -> found.subject().equals("val_loss")
                            && Math.abs(found.steps().get(0) - loop.steps / 2) < loop.steps / 4;
                }),
                trouble("a heap leak", Finding.Kind.LEAK, loop -> {
                    loop.heapLeak = step -> step * MB;
                    return found ->
                            found.subject().equals("heap") && found.message().contains("reaches its limit in");
                }),
                trouble("a native leak", Finding.Kind.LEAK, loop -> {
                    loop.nativeLeak = step -> step * 0.5 * MB;
                    return found -> found.subject().equals("native");
                }),
                trouble("an idle device", Finding.Kind.IDLE_DEVICE, loop -> {
                    loop.utilization = 0.15;
                    return found -> found.message().matches(".*busy 1\\d.*");
                }));
    }

    @ParameterizedTest
    @MethodSource("troubles")
    void eachTroubleIsFoundWithItsCause(Trouble trouble, Finding.Kind kind) {
        List<String> missed = new ArrayList<>();
        for (int seed = 0; seed < RUNS; seed++) {
            SimulatedLoop loop = new SimulatedLoop(seed);
            Predicate<Finding> hasTheCause = trouble.plant(loop);
            List<Finding> findings = loop.run().findings();
            if (findings.stream().noneMatch(found -> found.kind() == kind && hasTheCause.test(found))) {
                missed.add(seed + ": " + findings);
            }
        }
        System.out.println(kind + " was missed in " + missed.size() + " of " + RUNS);
        assertThat(missed).hasSizeLessThanOrEqualTo(RUNS / 20);
    }

    /** It counts what subscribers heard on the way too. */
    @Test
    void healthyLoopsAreLeftAlone() {
        int runs = 5 * RUNS;
        List<String> alarms = new ArrayList<>();
        for (int seed = 0; seed < runs; seed++) {
            SimulatedLoop loop = new SimulatedLoop(seed);
            loop.run();
            if (!loop.heard.isEmpty()) {
                alarms.add(seed + ": " + loop.heard + "\n");
            }
        }
        System.out.println("healthy loops with a finding: " + alarms.size() + " of " + runs);
        assertThat(alarms).hasSizeLessThanOrEqualTo(runs / 50);
    }

    @Test
    void aFindingLeadsTheTextAndReachesASubscriberOnce() {
        SimulatedLoop loop = new SimulatedLoop(1);
        loop.loadingMillis = step -> 2 * loop.stepMillis;
        TrainingSnapshot run = loop.run();
        assertThat(run.toString()).startsWith("! input_bound: ");
        assertThat(loop.heard).extracting(Finding::kind).containsExactly(Finding.Kind.INPUT_BOUND);
        assertThat(TrainingSnapshot.fromJson(run.toJson())).isEqualTo(run);
    }

    @ParameterizedTest
    @CsvSource({
        "loss, true, false",
        "valLoss, true, true",
        "eval/perplexity, true, true",
        "loss_scale, false, false",
        "interval, false, false"
    })
    void aKeyTellsWhatAMetricIs(String key, boolean isLoss, boolean isOfValidation) {
        assertThat(MetricRole.of(key)).isEqualTo(new MetricRole(isLoss, isOfValidation, false));
    }
}
