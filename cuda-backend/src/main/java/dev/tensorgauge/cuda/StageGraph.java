package dev.tensorgauge.cuda;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stage as a CUDA graph, which one launch replays. Used with the context current. */
final class StageGraph implements Runnable {
    private final Workbench bench;
    private final List<List<Runnable>> stepsOfNode;
    private final Port[] inputs;
    private final Runnable launch;
    private final Runnable synchronize;
    private @Nullable Timed timed;

    /** A second graph, with an event before and after each node. */
    private record Timed(Runnable launch, long[] events) {}

    StageGraph(Workbench bench, List<List<Runnable>> stepsOfNode, List<Port> inputs) {
        this.bench = bench;
        this.stepsOfNode = stepsOfNode;
        this.inputs = inputs.toArray(Port[]::new);
        synchronize = bench.driver().prepare(NativeFunction.STREAM_SYNCHRONIZE, bench.stream());
        List<Runnable> steps = stepsOfNode.stream().flatMap(List::stream).toList();
        // Kernels are loaded on first use, and cuBLAS may set itself up then too: that is no work for a capture.
        steps.forEach(Runnable::run);
        synchronize.run();
        launch = capture(steps);
    }

    /** Returns when the device has finished. */
    @Override
    public void run() {
        replay(launch);
    }

    private void replay(Runnable graph) {
        for (Port input : inputs) {
            if (input.changed) {
                input.transfer.run();
                input.changed = false;
            }
        }
        graph.run();
        synchronize.run();
    }

    /** Each node's nanoseconds. The events are inside the graph, so that no launch's cost falls between them. */
    long[] profile() {
        if (timed == null) {
            timed = captureTimed();
        }
        long[] events = timed.events();
        replay(timed.launch());
        long[] nanos = new long[stepsOfNode.size()];
        Arrays.setAll(nanos, node -> {
            long millis = bench.driver().resultFirst(NativeFunction.EVENT_ELAPSED, events[node], events[node + 1]);
            return Math.round(1e6 * Float.intBitsToFloat((int) millis));
        });
        return nanos;
    }

    private Timed captureTimed() {
        long[] events = new long[stepsOfNode.size() + 1];
        List<Runnable> steps = new ArrayList<>();
        for (int i = 0; i < events.length; i++) {
            events[i] = bench.holdings()
                    .create(NativeFunction.EVENT_CREATE, NativeFunction.EVENT_DESTROY, Constant.CU_EVENT_DEFAULT.value);
            steps.add(bench.driver()
                    .prepare(
                            NativeFunction.EVENT_RECORD,
                            events[i],
                            bench.stream(),
                            Constant.CU_EVENT_RECORD_EXTERNAL.value));
            steps.addAll(i < stepsOfNode.size() ? stepsOfNode.get(i) : List.of());
        }
        return new Timed(capture(steps), events);
    }

    private Runnable capture(List<Runnable> steps) {
        NativeLibrary driver = bench.driver();
        long graph;
        synchronized (Context.CAPTURE_LOCK) {
            driver.call(
                    NativeFunction.CAPTURE_BEGIN, bench.stream(), Constant.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL.value);
            try {
                steps.forEach(Runnable::run);
            } catch (RuntimeException failure) {
                // While a capture is open, this thread could free nothing.
                Holdings.undoAfter(failure, () -> driver.call(NativeFunction.GRAPH_DESTROY, endCapture()));
                throw failure;
            }
            graph = endCapture();
        }
        try {
            long executable = bench.holdings()
                    .create(NativeFunction.GRAPH_INSTANTIATE, NativeFunction.GRAPH_EXECUTABLE_DESTROY, graph, 0);
            return driver.prepare(NativeFunction.GRAPH_LAUNCH, executable, bench.stream());
        } finally {
            driver.call(NativeFunction.GRAPH_DESTROY, graph);
        }
    }

    private long endCapture() {
        return NativeLibrary.result(graph -> bench.driver().call(NativeFunction.CAPTURE_END, bench.stream(), graph));
    }
}
