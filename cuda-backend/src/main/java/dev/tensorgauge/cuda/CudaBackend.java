package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BufferPlan;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One model's weights on one GPU, and the plans that run on them. */
final class CudaBackend implements Backend {
    private final Context context;
    private final NativeLibrary cublas;
    private final CudaProbe probe;
    private final Holdings holdings;
    private final Kernels kernels;
    private final Uploader uploader;
    private final Map<Weight, DeviceMatrix> weights = new ConcurrentHashMap<>();
    private final Set<CudaPlan> plans = ConcurrentHashMap.newKeySet();
    private boolean closed;

    CudaBackend(Gpu gpu, NativeLibrary cublas, CudaProbe probe) {
        this.cublas = cublas;
        this.probe = probe;
        context = new Context(gpu);
        holdings = new Holdings(gpu);
        try {
            kernels = context.getAlone(() -> new Kernels(gpu.driver(), holdings));
            uploader = context.get(() -> new Uploader(context, holdings));
        } catch (RuntimeException | Error failure) {
            Holdings.undoAfter(failure, this::close);
            throw failure;
        }
    }

    @Override
    public String compute() {
        return gpu().label();
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        Blas.shortcutsInEnvironment()
                .forEach(setting -> warnings.add(setting + " would make fp32 less than fp32, so cuBLAS runs in its"
                        + " pedantic mode, which may be slower; unset it"));
        if (!gpu().hasBf16TensorCores()
                && weights.values().stream().anyMatch(matrix -> matrix.encoding() == Encoding.BF16)) {
            warnings.add(gpu().name() + " has no bf16 tensor cores, so bf16 weights are widened to fp32 in each call;"
                    + " use fp16");
        }
        return warnings;
    }

    @Override
    public Optional<DeviceProbe> device() {
        return Optional.of(probe);
    }

    @Override
    public synchronized void requireRoom(long wanted, String what) {
        requireOpen();
        long free = context.get(() -> NativeLibrary.result(bytes ->
                NativeLibrary.result(total -> context.driver().call(NativeFunction.MEMORY_INFO, bytes, total))));
        if (wanted > free) {
            throw new IllegalArgumentException(what + " would take " + Units.bytes((double) wanted) + ", and "
                    + gpu().label() + " has " + Units.bytes((double) free) + " free; use a smaller shape or precision");
        }
    }

    @Override
    public synchronized void hold(Weight weight, EncodedMatrix data, LoadProfile profile) {
        requireOpen();
        data.requireShapeOf(weight);
        if (weight.isVector() && data.encoding() != Encoding.FP32) {
            throw new IllegalArgumentException(
                    weight + " is in " + data.encoding() + "; give gains and biases in FP32");
        }
        try (Span _ = profile.phase(LoadProfile.CUDA_UPLOAD)) {
            weights.put(weight, uploader.upload(data));
        }
    }

    @Override
    public synchronized Plan compile(Graph graph) {
        BufferPlan layout = new BufferPlan(graph);
        requireRoom(layout.bytes() + graph.cacheBytes(), "the buffers of this shape");
        CudaPlan plan = context.getAlone(() -> {
            Holdings own = new Holdings(gpu());
            try {
                Workbench bench = new Workbench(this, own, graph, layout);
                StepCompiler compiler = new StepCompiler(bench, new LinearSteps(bench, cublas, graph));
                return new CudaPlan(graph, context, bench, compiler, plans::remove);
            } catch (RuntimeException | Error failure) {
                Holdings.undoAfter(failure, own::close);
                throw failure;
            }
        });
        plans.add(plan);
        return plan;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the model is closed; load it again");
        }
    }

    DeviceMatrix held(Weight weight) {
        DeviceMatrix matrix = weights.get(weight);
        if (matrix == null) {
            throw new IllegalArgumentException("the backend holds no " + weight + "; give it to hold before compiling");
        }
        return matrix;
    }

    Kernels kernels() {
        return kernels;
    }

    Gpu gpu() {
        return context.gpu();
    }

    @Override
    public long bytesInUse() {
        return holdings.deviceBytes()
                + plans.stream().mapToLong(CudaPlan::deviceBytes).sum();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            List<Runnable> releases = new ArrayList<>();
            plans.forEach(plan -> releases.add(plan::close));
            releases.add(() -> context.run(holdings::close));
            releases.add(context::close);
            Holdings.runAll(releases);
        }
    }
}
