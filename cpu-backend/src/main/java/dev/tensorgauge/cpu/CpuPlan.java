package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.HostAccess;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A graph as steps over heap arrays. Closing it during a run can't harm the JVM: the run ends with an exception. */
final class CpuPlan implements Plan {
    private final Step[][] stepsOfNode;
    private final Workers workers;
    private final AlignedWeights weights;
    private final Consumer<CpuPlan> onClose;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final long bytes;

    private final HostAccess access;
    // By tensor id, for the inputs and outputs.
    private final @Nullable Object[] arrays;

    CpuPlan(Graph graph, Workbench bench, AlignedWeights weights, long bytes, Consumer<CpuPlan> onClose) {
        this.weights = weights;
        this.bytes = bytes;
        this.onClose = onClose;
        StepCompiler compiler = new StepCompiler(bench);
        stepsOfNode = new Step[graph.nodes().size()][];
        for (Stage stage : graph.stages()) {
            compiler.beginStage();
            for (int node = stage.from(); node < stage.to(); node++) {
                stepsOfNode[node] = compiler.compile(graph.nodes().get(node)).toArray(Step[]::new);
            }
        }
        access = new HostAccess(graph);
        arrays = new Object[graph.tensorCount()];
        Stream.concat(graph.inputs().stream(), graph.outputs().stream()).forEach(tensor -> {
            arrays[tensor.id()] = tensor.type() == Tensor.Type.FLOAT ? bench.floats(tensor) : bench.ints(tensor);
        });

        workers = new Workers(
                bench.threads(),
                Stream.of(stepsOfNode)
                        .flatMap(Stream::of)
                        .mapToInt(Step::scratchFloats)
                        .max()
                        .orElse(0));
    }

    @Override
    public void write(Tensor input, float[] values) {
        System.arraycopy(values, 0, writable(input, Tensor.Type.FLOAT, values.length), 0, values.length);
    }

    @Override
    public void write(Tensor input, int[] values) {
        System.arraycopy(values, 0, writable(input, Tensor.Type.INT, values.length), 0, values.length);
    }

    @Override
    public void read(Tensor tensor, float[] into) {
        System.arraycopy(array(tensor, Tensor.Type.FLOAT, into.length), 0, into, 0, tensor.size());
    }

    @Override
    public void read(Tensor tensor, int[] into) {
        System.arraycopy(array(tensor, Tensor.Type.INT, into.length), 0, into, 0, tensor.size());
    }

    private Object writable(Tensor input, Tensor.Type type, int length) {
        access.checkWrite(input, type, length);
        return array(input, type, length);
    }

    private Object array(Tensor tensor, Tensor.Type type, int hostLength) {
        requireOpen();
        access.checkRead(tensor, type, hostLength);
        return Objects.requireNonNull(arrays[tensor.id()]);
    }

    @Override
    public void run(Stage stage) {
        execute(stage, null);
    }

    @Override
    public long[] profile(Stage stage) {
        long[] nanos = new long[stage.to() - stage.from()];
        execute(stage, nanos);
        return nanos;
    }

    private void execute(Stage stage, long @Nullable [] nanos) {
        // In this order, a first call aligns its weights in time that it would spend waiting for the JIT.
        long reading = weights.beginReading();
        workers.begin();
        try {
            WarmUp.await();
            for (int node = stage.from(); node < stage.to(); node++) {
                requireOpen();
                long start = nanos == null ? 0 : System.nanoTime();
                for (Step step : stepsOfNode[node]) {
                    workers.run(step);
                }
                if (nanos != null) {
                    nanos[node - stage.from()] = System.nanoTime() - start;
                }
            }
        } finally {
            workers.end();
            weights.endReading(reading);
        }
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("the plan or its model is closed; load the model again");
        }
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            workers.close();
            onClose.accept(this);
        }
    }
}
