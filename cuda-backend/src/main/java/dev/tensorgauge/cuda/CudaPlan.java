package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.backend.HostAccess;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A graph on the device. Its methods exclude one another, so closing waits for a run and never frees under it. */
final class CudaPlan implements Plan {
    private final Context context;
    private final Holdings holdings;
    private final HostAccess access;
    private final @Nullable Port[] ports;
    private final StageGraph[] stages;
    private final IndexBound[][] bounds;
    private final Consumer<CudaPlan> onClose;
    private boolean closed;

    /** Made with the context current. */
    CudaPlan(
            Graph graph,
            Context context,
            PlanResources resources,
            StepCompiler.Compiled compiled,
            Consumer<CudaPlan> onClose) {
        this.context = context;
        this.onClose = onClose;
        holdings = resources.holdings();
        access = new HostAccess(graph);
        ports = Port.of(graph, compiled.ports(), resources);
        stages = new StageGraph[graph.stages().size()];
        bounds = new IndexBound[stages.length][];
        Set<Tensor> inputs = Set.copyOf(graph.inputs());
        resources.clear();
        for (Stage stage : graph.stages()) {
            List<Node> nodes = graph.nodesOf(stage);
            bounds[stage.index()] = IndexBound.of(graph, nodes).toArray(IndexBound[]::new);
            List<Port> read = nodes.stream()
                    .flatMap(node -> node.op().inputs().stream())
                    .distinct()
                    .filter(inputs::contains)
                    .map(this::port)
                    .toList();
            stages[stage.index()] =
                    new StageGraph(resources, nodes, compiled.stages().get(stage.index()), read);
        }
        // Each stage has run once, and left its marks in the caches.
        resources.clear();
        resources.driver().call(NativeFunction.STREAM_SYNCHRONIZE, resources.stream());
    }

    @Override
    public synchronized void write(Tensor input, float[] values) {
        MemorySegment.copy(values, 0, writable(input, Tensor.Type.FLOAT, values.length), JAVA_FLOAT, 0, values.length);
    }

    @Override
    public synchronized void write(Tensor input, int[] values) {
        MemorySegment.copy(values, 0, writable(input, Tensor.Type.INT, values.length), JAVA_INT, 0, values.length);
    }

    @Override
    public synchronized void read(Tensor tensor, float[] into) {
        MemorySegment.copy(readable(tensor, Tensor.Type.FLOAT, into.length), JAVA_FLOAT, 0, into, 0, tensor.size());
    }

    @Override
    public synchronized void read(Tensor tensor, int[] into) {
        MemorySegment.copy(readable(tensor, Tensor.Type.INT, into.length), JAVA_INT, 0, into, 0, tensor.size());
    }

    private MemorySegment writable(Tensor input, Tensor.Type type, int length) {
        requireOpen();
        access.checkWrite(input, type, length);
        Port port = port(input);
        port.changed = true;
        return port.host;
    }

    private MemorySegment readable(Tensor tensor, Tensor.Type type, int length) {
        requireOpen();
        access.checkRead(tensor, type, length);
        Port port = port(tensor);
        if (!port.isInput) {
            context.run(port.transfer);
        }
        return port.host;
    }

    private Port port(Tensor tensor) {
        return requireNonNull(ports[tensor.id()]);
    }

    @Override
    public synchronized void run(Stage stage) {
        context.run(checked(stage));
    }

    @Override
    public synchronized long[] profile(Stage stage) {
        return context.get(checked(stage)::profile);
    }

    private StageGraph checked(Stage stage) {
        requireOpen();
        for (IndexBound bound : bounds[stage.index()]) {
            bound.check(port(bound.indices()).host);
        }
        return stages[stage.index()];
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the plan or its model is closed; load the model again");
        }
    }

    long deviceBytes() {
        return holdings.deviceBytes();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try {
                context.run(holdings::close);
            } finally {
                onClose.accept(this);
            }
        }
    }
}
