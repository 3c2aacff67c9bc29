package dev.tensorgauge.harness;

import dev.tensorgauge.report.TrafficStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a pass gathered, with one caller or under load. */
record Measurement(
        SampleLog log,
        @Nullable Long allocatedBytes,
        boolean throttled,
        boolean outOfTime,
        List<String> warnings,
        @Nullable TrafficStats traffic) {}
