package dev.tensorgauge.engine.graph;

import dev.tensorgauge.model.Role;
import java.util.ArrayList;
import java.util.List;

/** Builds a {@link Graph} from code that reads like eager code: each call appends one node. Not thread-safe. */
public final class GraphBuilder {
    private final List<Tensor> inputs = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final List<Stage> stages = new ArrayList<>();
    private final List<Tensor> outputs = new ArrayList<>();
    private int tensorCount;
    private String scope = "";
    private Role role = Role.OTHER;

    /** Floats that the host writes, such as features or a trainable parameter. */
    public Tensor input(int rows, int columns) {
        return remember(new Tensor(tensorCount++, Tensor.Type.FLOAT, rows, columns));
    }

    /** A column of ints that the host writes, such as token ids or labels. */
    public Tensor indices(int rows) {
        return remember(new Tensor(tensorCount++, Tensor.Type.INT, rows, 1));
    }

    private Tensor remember(Tensor input) {
        inputs.add(input);
        return input;
    }

    /** Sets the scope and role of the nodes that follow. */
    public GraphBuilder in(String scope, Role role) {
        this.scope = scope;
        this.role = role;
        return this;
    }

    /** Appends a node, and returns its result. */
    public Tensor append(Op op) {
        Tensor output =
                switch (op) {
                    case Op.AdamUpdate update -> update.parameter();
                    case Op.Gather gather ->
                        floats(gather.ids().rows(), gather.table().columns());
                    case Op.SelectRows select ->
                        floats(select.rows().rows(), select.x().columns());
                    case Op.Linear linear ->
                        floats(linear.x().rows(), linear.weight().rows());
                    case Op.ArgMax max ->
                        new Tensor(tensorCount++, Tensor.Type.INT, max.x().rows(), 1);
                    case Op.Pool pool -> floats(pool.sequences(), pool.x().columns());
                    case Op.MatMul(Tensor a, boolean transposeA, Tensor b, boolean transposeB) ->
                        floats(transposeA ? a.columns() : a.rows(), transposeB ? b.rows() : b.columns());
                    case Op.SumRows sum -> floats(1, sum.x().columns());
                    case Op.CrossEntropy _ -> floats(1, 1);
                    default -> {
                        Tensor first = op.inputs().getFirst();
                        yield floats(first.rows(), first.columns());
                    }
                };
        nodes.add(new Node(op, output, scope, role));
        return output;
    }

    private Tensor floats(int rows, int columns) {
        return new Tensor(tensorCount++, Tensor.Type.FLOAT, rows, columns);
    }

    public Tensor add(Tensor a, Tensor b) {
        return append(new Op.Add(a, b));
    }

    public Tensor matMul(Tensor a, Tensor b) {
        return append(new Op.MatMul(a, false, b, false));
    }

    public Tensor activate(Tensor x, Activation activation) {
        return append(new Op.Activate(x, activation));
    }

    public Tensor crossEntropy(Tensor logits, Tensor labels) {
        return append(new Op.CrossEntropy(logits, labels));
    }

    /** Lets the host read a tensor. */
    public Tensor output(Tensor tensor) {
        outputs.add(tensor);
        return tensor;
    }

    /** Makes a stage of the nodes since the last one. */
    public Stage endStage(String name) {
        Stage stage = new Stage(name, stages.size(), staged(), nodes.size());
        stages.add(stage);
        return stage;
    }

    /** The nodes so far. */
    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    public Graph build() {
        if (staged() < nodes.size()) {
            throw new IllegalStateException(
                    nodes.size() - staged() + " nodes are in no stage; call endStage after them");
        }
        return new Graph(inputs, nodes, stages, outputs, tensorCount);
    }

    private int staged() {
        return stages.isEmpty() ? 0 : stages.getLast().to();
    }
}
