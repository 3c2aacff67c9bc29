package dev.tensorgauge.model;

/**
 * What one op cost in one call.
 *
 * @param scope where it stands, such as {@code layers.3.mlp.up}
 * @param kind what it computes, such as "Linear"
 * @param gemm whether it multiplies by a weight matrix
 * @param bytes the least that it must read and write; 0 if the runtime tells neither these nor the FLOPs
 */
public record OpTime(String scope, String kind, Role role, boolean gemm, long nanos, long flops, long bytes) {}
