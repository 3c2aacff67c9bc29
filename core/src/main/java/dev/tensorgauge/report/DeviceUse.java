package dev.tensorgauge.report;

import org.jspecify.annotations.Nullable;

/**
 * An accelerator during a row's measurement. All but {@code heldBytes} are the whole device's, whoever else uses it.
 * Its sensors are slow, so a measurement of under a second has no utilization, power or energy.
 *
 * @param heldBytes what Tensorgauge's backends allocated; null for a model on another runtime
 * @param peakUsedBytes the most that a sample saw, five times a second
 * @param utilization the mean share of time in which any kernel ran, from 0 to 1
 */
public record DeviceUse(
        String name,
        @Nullable Long heldBytes,
        @Nullable Long peakUsedBytes,
        @Nullable Long capacityBytes,
        @Nullable Double utilization,
        @Nullable Double powerWatts,
        @Nullable Double joulesPerSample) {}
