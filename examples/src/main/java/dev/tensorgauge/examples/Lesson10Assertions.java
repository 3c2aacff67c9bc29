package dev.tensorgauge.examples;

import static dev.tensorgauge.junit.TensorgaugeAssertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Report;
import java.time.Duration;
import java.util.Collections;

/** What a JUnit test's body would be. A failure, or a run that can't decide, prints its evidence. */
public final class Lesson10Assertions {
    public static void main(String[] arguments) {
        Model join = Model.of(
                "join",
                shape -> Collections.nCopies(1000 * shape.batchSize(), "word"),
                words -> String.join(" ", words));
        Report report = Benchmark.of(join).warmup(100).iterations(100).run();

        assertThat(report).hasPercentileUnder(95, Duration.ofSeconds(1));
        try {
            assertThat(report).meetsBudget("p99<1s");
        } catch (AssertionError tooFewCalls) {
            System.out.println(tooFewCalls.getMessage());
        }
    }
}
