package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.INTS;
import static dev.tensorgauge.cpu.Species.LANES;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.model.DeviceLimits;
import java.util.List;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;

/** Measures what this machine gives at best: multiply-adds that touch no memory, and reads that compute nothing. */
final class VectorLimits {
    private static final int CHAINS = 12;
    private static final int STEPS = 256;
    private static final int BURSTS_PER_TASK = 256;
    private static final int CHUNK = 4096;
    private static final long WATCH_NANOS = 60_000_000;
    private static final long PATIENCE_NANOS = 3_000_000_000L;

    private VectorLimits() {}

    static DeviceLimits measure(List<PackedMatrix> matrices, int threads) {
        int tasks = 4 * threads;
        Step arithmetic = new RangeStep(tasks, 1, 0, (_, _, scratch) -> {
            for (int burst = 0; burst < BURSTS_PER_TASK; burst++) {
                multiplyAdd(scratch.first);
            }
        });
        long bytes = matrices.stream().mapToLong(PackedMatrix::bytes).sum();
        try (Workers workers = new Workers(threads, CHAINS * LANES)) {
            warmUp(matrices.getFirst());
            double flops = 2.0 * LANES * CHAINS * STEPS * BURSTS_PER_TASK * tasks;
            // Which is faster depends on the processor. A kernel that prefetches can beat one plain stream.
            long readNanos = Math.min(
                    fastest(workers, reading(matrices, threads, false)),
                    fastest(workers, reading(matrices, threads, true)));
            return new DeviceLimits(flops / fastest(workers, arithmetic), (double) bytes / readNanos, bytes);
        }
    }

    /** Until the JIT has compiled them, the loops allocate a vector for each operation. */
    private static void warmUp(PackedMatrix matrix) {
        float[] sink = new float[CHAINS * LANES];
        long began = System.nanoTime();
        for (long allocated = 1; allocated != 0 && System.nanoTime() - began < PATIENCE_NANOS; ) {
            long before = Jvm.allocatedBytesOnThisThread();
            for (int i = 0; i < 16; i++) {
                multiplyAdd(sink);
                readFloats(sink, 0, sink.length, 0, sink);
                readWords(matrix.words, 0, Math.min(matrix.words.length, CHAINS * LANES), 0, sink);
            }
            allocated = before == Jvm.ABSENT ? 1 : Jvm.allocatedBytesOnThisThread() - before;
        }
    }

    private static long fastest(Workers workers, Step step) {
        long fastest = Long.MAX_VALUE;
        long began = System.nanoTime();
        for (int runs = 0; runs < 3 || System.nanoTime() - began < WATCH_NANOS; runs++) {
            long start = System.nanoTime();
            workers.run(step);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return Math.max(1, fastest);
    }

    /** Twelve independent chains fill two pipes of any usual latency, and fit in sixteen registers. */
    private static void multiplyAdd(float[] sink) {
        FloatVector x = FloatVector.broadcast(FLOATS, 1e-3f);
        FloatVector s0 = FloatVector.broadcast(FLOATS, 1f);
        FloatVector s1 = FloatVector.broadcast(FLOATS, 2f);
        FloatVector s2 = FloatVector.broadcast(FLOATS, 3f);
        FloatVector s3 = FloatVector.broadcast(FLOATS, 4f);
        FloatVector s4 = FloatVector.broadcast(FLOATS, 5f);
        FloatVector s5 = FloatVector.broadcast(FLOATS, 6f);
        FloatVector s6 = FloatVector.broadcast(FLOATS, 7f);
        FloatVector s7 = FloatVector.broadcast(FLOATS, 8f);
        FloatVector s8 = FloatVector.broadcast(FLOATS, 9f);
        FloatVector s9 = FloatVector.broadcast(FLOATS, 10f);
        FloatVector s10 = FloatVector.broadcast(FLOATS, 11f);
        FloatVector s11 = FloatVector.broadcast(FLOATS, 12f);
        for (int step = 0; step < STEPS; step++) {
            s0 = x.fma(x, s0);
            s1 = x.fma(x, s1);
            s2 = x.fma(x, s2);
            s3 = x.fma(x, s3);
            s4 = x.fma(x, s4);
            s5 = x.fma(x, s5);
            s6 = x.fma(x, s6);
            s7 = x.fma(x, s7);
            s8 = x.fma(x, s8);
            s9 = x.fma(x, s9);
            s10 = x.fma(x, s10);
            s11 = x.fma(x, s11);
        }
        s0.add(s1)
                .add(s2)
                .add(s3)
                .add(s4)
                .add(s5)
                .add(s6)
                .add(s7)
                .add(s8)
                .add(s9)
                .add(s10)
                .add(s11)
                .intoArray(sink, 0);
    }

    /** Each thread reads its own share of each matrix, as in decoding. */
    private static Step reading(List<PackedMatrix> matrices, int threads, boolean twoStreams) {
        return new RangeStep(threads, 1, 0, (share, _, scratch) -> {
            for (int index = 0; index < matrices.size(); index++) {
                read(matrices.get(index), share, threads, twoStreams, scratch.lanes);
            }
        });
    }

    private static void read(PackedMatrix matrix, int share, int shares, boolean twoStreams, float[] sink) {
        int lead = matrix.placement.lead();
        int lines = matrix.placement.words() / PanelLayout.LINE;
        int first = (int) ((long) lines * share / shares);
        int count = (int) (lines * (share + 1L) / shares) - first;
        int apart = twoStreams ? count / 2 * PanelLayout.LINE : 0;
        int end = lead + (first + count) * PanelLayout.LINE - apart;
        for (int from = lead + first * PanelLayout.LINE; from < end; from += CHUNK) {
            if (matrix.encoding == Encoding.FP32) {
                readFloats(matrix.floats, from, Math.min(end, from + CHUNK), apart, sink);
            } else {
                readWords(matrix.words, from, Math.min(end, from + CHUNK), apart, sink);
            }
        }
    }

    private static void readFloats(float[] values, int from, int to, int apart, float[] sink) {
        IntVector bits = IntVector.zero(INTS);
        for (int i = from, lanes = Species.one * LANES; i < to; i += lanes) {
            bits = bits.or(FloatVector.fromArray(FLOATS, values, i).reinterpretAsInts())
                    .or(FloatVector.fromArray(FLOATS, values, i + apart).reinterpretAsInts());
        }
        bits.reinterpretAsFloats().intoArray(sink, 0);
    }

    private static void readWords(int[] words, int from, int to, int apart, float[] sink) {
        IntVector bits = IntVector.zero(INTS);
        for (int i = from, lanes = Species.one * LANES; i < to; i += lanes) {
            bits = bits.or(IntVector.fromArray(INTS, words, i)).or(IntVector.fromArray(INTS, words, i + apart));
        }
        bits.reinterpretAsFloats().intoArray(sink, 0);
    }
}
