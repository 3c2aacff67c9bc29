package dev.tensorgauge.report;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The calls before measurement.
 *
 * @param steady whether the rule was met before its cap; null where a given count left nothing to judge
 */
public record Warmup(long calls, double totalMs, @Nullable Boolean steady, Samples samples) {
    public Warmup {
        requireNonNull(samples);
    }
}
