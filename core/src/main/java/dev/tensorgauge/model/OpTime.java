package dev.tensorgauge.model;

/**
 * What one op cost in one call.
 *
 * @param scope where it stands, such as {@code layers.3.mlp.up}
 * @param gemm whether it multiplies by a weight matrix
 * @param bytes the least that it must read and write
 */
public record OpTime(String scope, Role role, boolean gemm, long nanos, long flops, long bytes) {}
