package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BufferPlan;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.internal.Heap;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One model's weights on the Java heap, and the plans that run on them. */
final class CpuBackend implements Backend {

    private final KernelChoice choice;
    private final int threads;
    private final Map<Weight, Object> weights = new ConcurrentHashMap<>();
    private final AlignedWeights aligned = new AlignedWeights();
    private final Set<CpuPlan> plans = ConcurrentHashMap.newKeySet();
    private final AtomicLong bytes = new AtomicLong();
    private long weightBytes;
    private boolean closed;
    private volatile @Nullable IntegerKernelChoice integers;
    private volatile boolean decodesNatively;

    CpuBackend(KernelChoice choice, int threads) {
        this.choice = choice;
        this.threads = threads;
        warmUp(Encoding.FP32);
    }

    private void warmUp(Encoding encoding) {
        if (choice.vectorBits() > 0) {
            WarmUp.begin(encoding);
        }
    }

    @Override
    public String compute() {
        IntegerKernelChoice inUse = integers;
        return choice.compute()
                + (decodesNatively ? " decode-" + RowKernelChoice.current().name() : "")
                + (inUse == null ? "" : " " + inUse.compute());
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (choice.fallback() != null) {
            warnings.add(choice.fallback());
        } else if (!CacheLines.CAN_BE_FOUND) {
            warnings.add(
                    "without native access, weights can't be aligned to cache lines, which slows calls by up to a fifth; "
                            + NativeLibrary.ENABLE_NATIVE_ACCESS);
        }
        Optional.ofNullable(integers).map(IntegerKernelChoice::fallback).ifPresent(warnings::add);
        int processors = Runtime.getRuntime().availableProcessors();
        if (threads > processors) {
            warnings.add(threads + " threads share " + processors + " processors; use " + processors + " or fewer");
        }
        return warnings;
    }

    @Override
    public void requireRoom(long wanted, String what) {
        Heap.requireRoom(wanted, CpuProbe.HELD_BYTES.get(), what);
    }

    @Override
    public void hold(Weight weight, EncodedMatrix data, LoadProfile profile) {
        hold(weight, data, false, profile);
    }

    @Override
    public void holdForRoundedInputs(Weight weight, EncodedMatrix data, LoadProfile profile) {
        hold(weight, data, true, profile);
    }

    private synchronized void hold(Weight weight, EncodedMatrix data, boolean mayRoundInputs, LoadProfile profile) {
        requireOpen();
        data.requireShapeOf(weight);
        try (Span _ = profile.phase(LoadProfile.MATERIALIZE)) {
            Object held =
                    switch (weight.kind()) {
                        case MATRIX -> new PackedMatrix(weight, data, mayRoundInputs);
                        case TABLE, SMALL_TABLE ->
                            new EncodedMatrix(
                                    data.encoding(),
                                    data.rows(),
                                    data.columns(),
                                    onHeap(data.codes()),
                                    onHeap(data.scales()));
                        case GAIN, BIAS -> {
                            float[] values = new float[weight.columns()];
                            data.reader().values(0, values, 0);
                            yield values;
                        }
                    };
            if (held instanceof PackedMatrix matrix) {
                aligned.add(matrix.placement);
                if (RowKernelChoice.isNativeFor(data.encoding())) {
                    decodesNatively = true;
                }
                warmUp(data.encoding());
            }
            keep(weight, held, held instanceof PackedMatrix packed ? packed.bytes() : data.bytes());
        }
    }

    @Override
    public synchronized void holdForIntegers(Weight weight, EncodedMatrix data, LoadProfile profile) {
        requireOpen();
        data.requireShapeOf(weight);
        integers = IntegerKernelChoice.current();
        try (Span _ = profile.phase(LoadProfile.MATERIALIZE)) {
            IntegerMatrix matrix = new IntegerMatrix(weight, data);
            aligned.add(matrix.placement);
            keep(weight, matrix, matrix.bytes());
        }
    }

    private synchronized void keep(Weight weight, Object held, long size) {
        weights.put(weight, held);
        weightBytes += size;
        account(size);
    }

    /** Backed by longs, which reach 16 GB where bytes would stop at 2. */
    private static MemorySegment onHeap(MemorySegment source) {
        long[] storage = new long[Math.toIntExact(Math.ceilDiv(source.byteSize(), Long.BYTES))];
        return MemorySegment.ofArray(storage).asSlice(0, source.byteSize()).copyFrom(source);
    }

    @Override
    public synchronized Plan compile(Graph graph) {
        requireOpen();
        BufferPlan layout = new BufferPlan(graph);
        long size = layout.bytes()
                + graph.cacheUsers().values().stream().mapToLong(KvCache::bytes).sum();
        requireRoom(size, "the buffers of this shape");
        CpuPlan plan = new CpuPlan(graph, new Workbench(this, layout), aligned, size, ended -> {
            plans.remove(ended);
            account(-ended.bytes());
        });
        plans.add(plan);
        account(size);
        return plan;
    }

    private void account(long change) {
        bytes.addAndGet(change);
        CpuProbe.HELD_BYTES.addAndGet(change);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the model is closed; load it again");
        }
    }

    <T> T held(Weight weight, Class<T> form) {
        Object held = weights.get(weight);
        if (!form.isInstance(held)) {
            throw new IllegalArgumentException(
                    "the backend holds no " + weight + " for this use; give it to hold before compiling");
        }
        return form.cast(held);
    }

    Kernels kernels() {
        return choice.kernels();
    }

    RowKernel rowKernel(Encoding encoding) {
        return RowKernelChoice.isNativeFor(encoding) ? RowKernelChoice.current().kernel() : kernels();
    }

    int threads() {
        return threads;
    }

    /** Scalar kernels say nothing about what the machine could do, and the peak of floats doesn't bound w8a8. */
    @Override
    public Optional<DeviceLimits> limits() {
        List<PackedMatrix> matrices = weights.values().stream()
                .filter(PackedMatrix.class::isInstance)
                .map(PackedMatrix.class::cast)
                .toList();
        return choice.fallback() != null || matrices.isEmpty()
                ? Optional.empty()
                : Optional.of(VectorLimits.measure(matrices, threads));
    }

    @Override
    public boolean canBiasAttention() {
        return true;
    }

    @Override
    public long bytesInUse() {
        return bytes.get();
    }

    @Override
    public synchronized void close() {
        closed = true;
        plans.forEach(CpuPlan::close);
        weights.clear();
        aligned.clear();
        account(-weightBytes);
        weightBytes = 0;
    }
}
