package dev.tensorgauge.cuda;

import static dev.tensorgauge.cuda.Grid.WARP;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a graph into launches. It takes no memory for them, so a shape can still be refused afterwards. */
final class StepCompiler {
    private static final int MOST_THREADS = 1024;
    private static final int MOST_ROW_THREADS = 512;

    /** The steps of each stage, and where the host finds the graph's inputs and outputs. */
    record Compiled(List<List<Step>> stages, Map<Tensor, Address> ports) {
        BufferLayout layOut() {
            return new BufferLayout(
                    stages,
                    ports.values().stream()
                            .flatMap(address -> Stream.ofNullable(address.buffer()))
                            .toList());
        }

        boolean usesBlas() {
            return stages.stream().flatMap(List::stream).anyMatch(step -> step.launch() instanceof Launch.Product);
        }
    }

    private final DeviceWeights weights;
    private final Uses uses;
    private final Values values;
    private final LinearSteps linears;
    private final AttentionSteps attentions;

    private StepCompiler(Graph graph, Gpu gpu, DeviceWeights weights, Tuning tuning) {
        this.weights = weights;
        uses = new Uses(graph, weights::routeOf);
        values = new Values(graph, uses);
        linears = new LinearSteps(weights, uses, values);
        attentions = new AttentionSteps(gpu, weights.floatEncoding(), tuning, uses, values);
    }

    /** Called with the context current, since it may move weights. */
    static Compiled compile(Graph graph, Gpu gpu, DeviceWeights weights, Tuning tuning) {
        StepCompiler compiler = new StepCompiler(graph, gpu, weights, tuning);
        List<List<Step>> stages = new ArrayList<>();
        graph.stages().forEach(stage -> stages.add(compiler.stepsOf(graph.nodesOf(stage))));
        Map<Tensor, Address> ports = new HashMap<>();
        Stream.concat(graph.inputs().stream(), graph.outputs().stream())
                .forEach(tensor -> ports.put(tensor, compiler.values.wide(tensor)));
        return new Compiled(stages, ports);
    }

    private List<Step> stepsOf(List<Node> stage) {
        int done = 0;
        while (done < stage.size()) {
            Node node = stage.get(done);
            if (node.op() instanceof Op.Linear) {
                done += linears.compileFirstOf(stage.subList(done, stage.size()));
            } else {
                if (uses.foldedProducerOf(node.output()).isEmpty()) {
                    compile(node);
                }
                done++;
            }
        }
        return values.endStage();
    }

    private void compile(Node node) {
        switch (node.op()) {
            case Op.Attention attention -> attentions.compile(node, attention);
            case Op.Add add -> add(node, add);
            case Op.Activate(Tensor x, Activation activation) ->
                values.finish(List.of(node), new Values.Sum(values.input(x), Address.NULL), activation);
            default -> values.add(List.of(node), kernelOf(node.op(), node.output()));
        }
    }

    private Launch kernelOf(Op op, Tensor out) {
        return switch (op) {
            case Op.Gather(Weight table, Tensor ids) ->
                LinearSteps.decodeRows(
                        values.output(out), weights.matrix(table), values.wide(ids), out.rows(), out.columns());
            case Op.LayerNorm norm -> normalize(norm.x(), norm.gain(), norm.bias(), norm.epsilon(), out);
            case Op.RmsNorm norm -> normalize(norm.x(), norm.gain(), null, norm.epsilon(), out);
            case Op.SwiGlu(Tensor gate, Tensor up) -> overRows("swiglu", out, values.input(gate), values.input(up));
            case Op.SelectRows(Tensor x, Tensor rows) ->
                overRows("select_rows", out, values.input(x), values.wide(rows));
            case Op.Rope rope -> rope(rope, out);
            case Op.ArgMax(Tensor x) -> argMax(x, out);
            case Op.Pool pool -> pool(pool, out);
            default ->
                throw new IllegalArgumentException("the CUDA backend runs inference alone, and "
                        + op.getClass().getSimpleName() + " is a training op; use the cpu backend");
        };
    }

    private void add(Node node, Op.Add add) {
        Optional<Node> folded = uses.foldedProducerOf(add.a());
        if (folded.isPresent()) {
            Struct.Input inner = plusRow((Op.Add) folded.get().op());
            values.finish(List.of(folded.get(), node), new Values.Sum(inner, values.wide(add.b())), Activation.NONE);
        } else if (add.b().rows() == add.a().rows()) {
            values.finish(List.of(node), new Values.Sum(values.input(add.a()), values.wide(add.b())), Activation.NONE);
        } else {
            values.finish(List.of(node), new Values.Sum(plusRow(add), Address.NULL), Activation.NONE);
        }
    }

    private Struct.Input plusRow(Op.Add add) {
        return new Struct.Input(
                values.wide(add.a()), values.wide(add.b()), add.a().columns());
    }

    private Launch normalize(Tensor x, Weight gain, @Nullable Weight shift, float epsilon, Tensor out) {
        Values.Sum sum = values.sum(x);
        // In a decoder, the sum goes on as the next layer's residual.
        boolean keepsSum = !sum.residual().isNull() && uses.soleReaderOf(x).isEmpty();
        int width = gain.columns();
        return new Launch.Kernel(
                "normalize",
                new Grid(x.size() / width, 1, Grid.threadsFor(Math.ceilDiv(width, 4), MOST_ROW_THREADS), 2 * WARP),
                values.output(out),
                keepsSum ? createWide(x) : Address.NULL,
                sum.input(),
                sum.residual(),
                weights.vector(gain),
                weights.vector(shift),
                x.columns(),
                width,
                epsilon);
    }

    private Address createWide(Tensor tensor) {
        return values.put(tensor, Address.temporary(Values.bytes(tensor, Encoding.FP32)));
    }

    private Launch overRows(String kernel, Tensor out, Object first, Object second) {
        Grid grid = Grid.ofRuns(out.rows(), out.columns(), 4);
        return new Launch.Kernel(kernel, grid, values.output(out), first, second, out.rows(), out.columns());
    }

    private Launch rope(Op.Rope rope, Tensor out) {
        int heads = out.columns() / rope.headWidth();
        return new Launch.Kernel(
                "rope",
                Grid.ofRuns((long) out.rows() * heads, rope.headWidth(), 4),
                values.output(out),
                values.input(rope.x()),
                values.rotation(rope),
                out.rows(),
                heads,
                rope.headWidth());
    }

    private Launch argMax(Tensor x, Tensor out) {
        int threads = Grid.threadsFor(Math.ceilDiv(x.columns(), 4), MOST_THREADS);
        Grid grid = new Grid(x.rows(), 1, threads, 2 * threads / WARP);
        return new Launch.Kernel("arg_max", grid, createWide(out), values.wide(x), x.columns());
    }

    private Launch pool(Op.Pool pool, Tensor out) {
        int length = pool.x().rows() / pool.sequences();
        int threads = Grid.threadsFor((long) WARP * Math.ceilDiv(length, 4), MOST_ROW_THREADS);
        return new Launch.Kernel(
                "pool",
                new Grid((long) out.rows() * Math.ceilDiv(out.columns(), WARP), 1, threads, threads),
                values.output(out),
                values.wide(pool.x()),
                values.wide(pool.rowWeights()),
                length,
                out.columns(),
                pool.reduction());
    }
}
