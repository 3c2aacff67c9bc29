package dev.tensorgauge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.internal.Host;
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
        assertThat(String.join("\n", Diagnostics.ofMachine(true, new Host.Ticks(0, 0), new Host.Ticks(1000, 200))))
                .contains("throttled", "20%");
        assertThat(Diagnostics.ofMachine(false, new Host.Ticks(0, 0), new Host.Ticks(1000, 10)))
                .isEmpty();
        assertThat(Diagnostics.ofClock(0.0001, 30)).singleElement().asString().contains("too short for the clock");
        assertThat(Diagnostics.ofClock(0.01, 30)).isEmpty();
    }
}
