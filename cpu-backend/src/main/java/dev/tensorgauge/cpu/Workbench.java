package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.BufferPlan;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What the steps of one plan work with: its buffers, and its backend's weights and kernels. */
final class Workbench {
    private final CpuBackend backend;
    private final BufferPlan layout;
    private final Map<Integer, float[]> floats = new HashMap<>();
    private final Map<Integer, int[]> ints = new HashMap<>();
    private final Map<Weight, float[]> padded = new HashMap<>();
    private final Map<Integer, float[]> zeros = new HashMap<>();
    private final Map<Integer, int[]> passing = new HashMap<>();

    Workbench(CpuBackend backend, BufferPlan layout) {
        this.backend = backend;
        this.layout = layout;
    }

    Kernels kernels() {
        return backend.kernels();
    }

    RowKernel rowKernel(Encoding encoding) {
        return backend.rowKernel(encoding);
    }

    int threads() {
        return backend.threads();
    }

    /** A tensor's buffer, which may be longer than the tensor. */
    float[] floats(Tensor tensor) {
        return floats.computeIfAbsent(layout.bufferOf(tensor), buffer -> new float[layout.size(buffer)]);
    }

    int[] ints(Tensor tensor) {
        return ints.computeIfAbsent(layout.bufferOf(tensor), buffer -> new int[layout.size(buffer)]);
    }

    HeldMatrix matrix(Weight weight) {
        return backend.held(weight, HeldMatrix.class);
    }

    /** For what a step hands to those that follow it. All nodes share it. */
    int[] passingWords(int count) {
        return passing.computeIfAbsent(count, int[]::new);
    }

    EncodedMatrix table(Weight weight) {
        return backend.held(weight, EncodedMatrix.class);
    }

    /** A vector filled up to whole panels, made once however many stages use it. */
    float[] paddedVector(Weight weight) {
        return padded.computeIfAbsent(
                weight,
                _ -> Arrays.copyOf(vector(weight), Math.ceilDiv(weight.columns(), Kernels.PANEL) * Kernels.PANEL));
    }

    float[] zeros(int count) {
        return zeros.computeIfAbsent(count, float[]::new);
    }

    float[] vector(Weight weight) {
        return backend.held(weight, float[].class);
    }
}
