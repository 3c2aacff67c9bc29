package dev.tensorgauge.model;

import dev.tensorgauge.internal.Units;

/**
 * What a device was measured to give one loaded model.
 *
 * @param peakGflopsPerSec in fp32 multiply-adds on registers alone
 * @param readGbPerSec in reading the model's own weight matrices, so that a model that fits a cache gets the cache's
 *     rate
 * @param matrixBytes the size of those matrices
 */
public record DeviceLimits(double peakGflopsPerSec, double readGbPerSec, long matrixBytes) {
    @Override
    public String toString() {
        return "measured limits " + Units.number(peakGflopsPerSec) + " GFLOP/s and " + Units.number(readGbPerSec)
                + " GB/s";
    }
}
