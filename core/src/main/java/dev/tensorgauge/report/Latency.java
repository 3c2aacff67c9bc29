package dev.tensorgauge.report;

import org.jspecify.annotations.Nullable;

/** A row's latency in milliseconds. {@code std} is the sample standard deviation, which a single call doesn't have. */
public record Latency(
        double p50,
        double p95,
        double p99,
        double mean,
        double median,
        double min,
        double max,
        @Nullable Double std) {}
