package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns each node into the launches that compute it. */
final class StepCompiler {
    private static final int MOST_WARPS_IN_A_BLOCK = 32;

    private final Workbench bench;
    private final LinearSteps linears;

    StepCompiler(Workbench bench, LinearSteps linears) {
        this.bench = bench;
        this.linears = linears;
    }

    /** The steps of each node of one stage. */
    List<List<Runnable>> compile(List<Node> stage) {
        linears.beginStage();
        return stage.stream().map(node -> steps(node.op(), node.output())).toList();
    }

    private List<Runnable> steps(Op op, Tensor out) {
        return switch (op) {
            case Op.Linear linear -> linears.of(linear, out);
            case Op.Attention attention -> AttentionSteps.of(attention, out, bench);
            case Op.Gather(Weight table, Tensor ids) ->
                List.of(bench.decodeRows(bench.address(out), table, bench.address(ids), out.rows()));
            case Op.Add(Tensor a, Tensor b) -> List.of(add(a, b, out));
            case Op.Activate(Tensor x, Activation activation) ->
                List.of(bench.finish(out, bench.address(x), 0, activation, 0));
            case Op.LayerNorm norm -> List.of(normalize(norm.x(), norm.gain(), norm.bias(), norm.epsilon(), out));
            case Op.RmsNorm norm -> List.of(normalize(norm.x(), norm.gain(), null, norm.epsilon(), out));
            case Op.SwiGlu swiGlu -> List.of(swiGlu(swiGlu, out));
            case Op.SelectRows select -> List.of(selectRows(select, out));
            case Op.Rope rope -> List.of(rope(rope, out));
            case Op.ArgMax max -> List.of(argMax(max.x(), out));
            case Op.Training _ ->
                throw new IllegalArgumentException("the CUDA backend runs inference alone, and "
                        + op.getClass().getSimpleName() + " is a training op; use the cpu backend");
        };
    }

    private Runnable add(Tensor a, Tensor b, Tensor out) {
        return b.rows() == a.rows()
                ? bench.finish(out, bench.address(a), 0, Activation.NONE, bench.address(b))
                : bench.finish(out, bench.address(a), bench.address(b), Activation.NONE, 0);
    }

    private Runnable normalize(Tensor x, Weight gain, @Nullable Weight bias, float epsilon, Tensor out) {
        int runs = x.size() / gain.columns();
        return bench.launch(
                "normalize",
                Kernels.Grid.ofWarps(runs),
                bench.address(out),
                bench.address(x),
                bench.address(gain),
                bench.address(bias),
                runs,
                gain.columns(),
                epsilon);
    }

    private Runnable swiGlu(Op.SwiGlu op, Tensor out) {
        return bench.launch(
                "swiglu",
                Kernels.Grid.ofRuns(1, out.size(), 4),
                bench.address(out),
                bench.address(op.gate()),
                bench.address(op.up()),
                out.size());
    }

    private Runnable selectRows(Op.SelectRows op, Tensor out) {
        return bench.launch(
                "select_rows",
                Kernels.Grid.ofRuns(out.rows(), out.columns(), 4),
                bench.address(out),
                bench.address(op.x()),
                bench.address(op.rows()),
                out.rows(),
                out.columns());
    }

    private Runnable rope(Op.Rope op, Tensor out) {
        int heads = out.columns() / op.headWidth();
        int pairs = op.frequencies().size();
        return bench.launch(
                "rope",
                Kernels.Grid.ofThreads((long) out.rows() * heads * (op.headWidth() - pairs)),
                bench.address(out),
                bench.address(op.x()),
                bench.address(op.positions()),
                bench.address(op.frequencies()),
                pairs,
                out.rows(),
                heads,
                op.headWidth());
    }

    private Runnable argMax(Tensor x, Tensor out) {
        int warps = Math.min(MOST_WARPS_IN_A_BLOCK, Math.ceilDiv(x.columns(), 4 * Kernels.WARP));
        return bench.launch(
                "arg_max",
                new Kernels.Grid(x.rows(), 1, warps * Kernels.WARP, 2 * warps),
                bench.address(out),
                bench.address(x),
                x.columns());
    }
}
