package dev.tensorgauge.harness.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DiagnosticsTest {
    private final Random random = new Random(2);

    private List<String> of(IntToDoubleFunction millis) {
        return Diagnostics.ofSeries(IntStream.range(0, 300)
                .mapToDouble(i -> millis.applyAsDouble(i) * Math.exp(0.03 * random.nextGaussian()))
                .toArray());
    }

    @Test
    void findsDriftAndTwoModesButNotMereNoise() {
        assertThat(of(i -> 10)).isEmpty();
        assertThat(of(i -> 10 * Math.exp(0.5 * random.nextGaussian()))).isEmpty();
        assertThat(of(i -> 10 + i / 50.0)).singleElement().asString().contains("drifted");
        assertThat(of(i -> random.nextInt(3) == 0 ? 20 : 10))
                .singleElement()
                .asString()
                .contains("two modes");
    }

    @Test
    void namesWhatDisturbsTheJvmOrTheMachine() {
        assertThat(Diagnostics.ofFlags(List.of("-Xmx1g", "-javaagent:apm.jar"), Optional.empty()))
                .isEmpty();
        assertThat(String.join(
                        "\n",
                        Diagnostics.ofFlags(
                                List.of("-agentlib:jdwp=x", "-javaagent:/m2/org.jacoco.agent.jar=a"),
                                Optional.of("-Xint"))))
                .contains("debugger", "coverage", "remove -Xint");
        assertThat(Diagnostics.ofThrottling(true)).singleElement().asString().contains("throttled");
        assertThat(Diagnostics.ofThrottling(false)).isEmpty();
        assertThat(Diagnostics.ofSteal(0.2)).singleElement().asString().contains("20%");
        assertThat(Diagnostics.ofSteal(0.01)).isEmpty();
        assertThat(Diagnostics.ofWaiting(0.4)).singleElement().asString().contains("over 30%");
        assertThat(Diagnostics.ofWaiting(0.02)).isEmpty();
        assertThat(Diagnostics.ofClock(0.0001, 30)).singleElement().asString().contains("too short for the clock");
        assertThat(Diagnostics.ofClock(0.01, 30)).isEmpty();
    }
}
