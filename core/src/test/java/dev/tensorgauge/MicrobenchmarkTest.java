package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.report.MicroReport;
import java.time.Duration;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MicrobenchmarkTest {
    @Test
    void givesTheBestAndTheMedianRoundAndRatios() {
        FakeClock clock = new FakeClock();
        // One call warms up, and then five rounds of two.
        PrimitiveIterator.OfLong nanos = LongStream.of(9000, 500, 500, 100, 100, 300, 300, 200, 200, 400, 400)
                .iterator();
        MicroReport report = new Microbenchmark()
                .clock(clock)
                .warmUpFor(Duration.ofNanos(1))
                .calls(2)
                .addLong("uneven", () -> clock.advance(nanos.nextLong()))
                .add("object", () -> clock.advance(2500))
                .addDouble("double", () -> (double) clock.advance(20))
                .run();
        assertThat(report.get("uneven")).isEqualTo(new MicroReport.Case("uneven", 2, 0.1, 0.3));
        assertThat(report.ratio("object", "uneven")).isEqualTo(25);
        assertThat(report).hasToString("uneven\t0.1000\nobject\t2.5000\ndouble\t0.0200\n");
        assertThat(MicroReport.fromJson(report.toJson())).isEqualTo(report);
    }
}
