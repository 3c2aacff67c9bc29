package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.graph.Node;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stage as a CUDA graph, which one launch replays. Used with the context current. */
final class StageGraph implements Runnable {
    /** Launches that follow one another, and are the time of the same nodes. */
    private record Section(List<Node> nodes, List<Runnable> calls) {}

    /** A second graph, with an event before and after each section. */
    private record Timed(Runnable launch, long[] events) {}

    private final PlanResources resources;
    private final IdentityHashMap<Node, Integer> indexOfNode = new IdentityHashMap<>();
    private final List<Section> sections = new ArrayList<>();
    private final Port[] inputs;
    private final Runnable launch;
    private final Runnable synchronize;
    private @Nullable Timed timed;

    StageGraph(PlanResources resources, List<Node> nodes, List<Step> steps, List<Port> inputs) {
        this.resources = resources;
        this.inputs = inputs.toArray(Port[]::new);
        nodes.forEach(node -> indexOfNode.put(node, indexOfNode.size()));
        for (Step step : steps) {
            if (sections.isEmpty() || !sections.getLast().nodes().equals(step.nodes())) {
                sections.add(new Section(step.nodes(), new ArrayList<>()));
            }
            sections.getLast().calls().add(resources.prepare(step.launch()));
        }
        synchronize = resources.driver().prepare(NativeFunction.STREAM_SYNCHRONIZE, resources.stream());
        List<Runnable> calls =
                sections.stream().flatMap(section -> section.calls().stream()).toList();
        // Kernels are loaded on first use, and cuBLAS may set itself up then too: that is no work for a capture.
        calls.forEach(Runnable::run);
        synchronize.run();
        launch = Capture.of(calls, resources);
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

    /**
     * Each node's nanoseconds. The events are inside the graph, so that no launch's cost falls between them. Nodes that
     * run as one launch share its time by their arithmetic.
     */
    long[] profile() {
        if (timed == null) {
            timed = captureTimed();
        }
        long[] events = timed.events();
        replay(timed.launch());
        long[] nanos = new long[indexOfNode.size()];
        for (int i = 0; i < sections.size(); i++) {
            long millis = resources.driver().resultFirst(NativeFunction.EVENT_ELAPSED, events[i], events[i + 1]);
            long left = Math.round(1e6 * Float.intBitsToFloat((int) millis));
            List<Node> nodes = sections.get(i).nodes();
            long workLeft = nodes.stream().mapToLong(StageGraph::workOf).sum();
            for (Node node : nodes) {
                long share = Math.round(left * ((double) workOf(node) / workLeft));
                nanos[requireNonNull(indexOfNode.get(node))] += share;
                left -= share;
                workLeft -= workOf(node);
            }
        }
        return nanos;
    }

    private static long workOf(Node node) {
        return Math.max(1, node.flops());
    }

    private Timed captureTimed() {
        long[] events = new long[sections.size() + 1];
        List<Runnable> calls = new ArrayList<>();
        for (int i = 0; i < events.length; i++) {
            events[i] = resources
                    .holdings()
                    .create(NativeFunction.EVENT_CREATE, NativeFunction.EVENT_DESTROY, Constant.CU_EVENT_DEFAULT.value);
            calls.add(resources
                    .driver()
                    .prepare(
                            NativeFunction.EVENT_RECORD,
                            events[i],
                            resources.stream(),
                            Constant.CU_EVENT_RECORD_EXTERNAL.value));
            calls.addAll(i < sections.size() ? sections.get(i).calls() : List.of());
        }
        return new Timed(Capture.of(calls, resources), events);
    }
}
