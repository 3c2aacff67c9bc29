package dev.tensorgauge.cpu;

import org.jspecify.annotations.Nullable;

/**
 * Where the rows of a product go.
 *
 * @param residual laid out as the output is, and added to it last
 */
record Destination(float[] out, int stride, float @Nullable [] residual) {}
