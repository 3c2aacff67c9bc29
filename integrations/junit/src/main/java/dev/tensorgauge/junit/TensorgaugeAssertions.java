package dev.tensorgauge.junit;

import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;

/**
 * The entry point, to import statically beside AssertJ's own.
 *
 * <pre>{@code
 * assertThat(Benchmark.of(model).run()).meetsBudget("p95<20ms").isNotSlowerThan(Path.of("baseline.json"));
 * }</pre>
 */
public final class TensorgaugeAssertions {
    private TensorgaugeAssertions() {}

    public static ReportAssert assertThat(Report report) {
        return new ReportAssert(report);
    }

    public static ComparisonAssert assertThat(ComparisonReport comparison) {
        return new ComparisonAssert(comparison);
    }
}
