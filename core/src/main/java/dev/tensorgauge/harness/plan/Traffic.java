package dev.tensorgauge.harness.plan;

import org.jspecify.annotations.Nullable;

/**
 * The load that a row runs under.
 *
 * @param rate Poisson arrivals a second; null for a closed loop
 * @param batched whether an arrival is one sample, which waits for its batch to fill, rather than one call
 */
public record Traffic(int callers, @Nullable Double rate, boolean batched, int queueCapacity) {}
