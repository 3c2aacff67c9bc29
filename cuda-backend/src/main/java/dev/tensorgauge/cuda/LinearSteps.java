package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.util.List;
import java.util.Optional;

/** Makes the steps of linear layers. Neighbours with one input, such as query, key and value, run as one layer. */
final class LinearSteps {
    /** As in gemv.cuh. */
    private static final int GEMV_OUTPUTS = 4;

    private static final int MOST_GEMV_THREADS = 256;

    // A matrix of this size fills any device with a quarter of the threads, which then spend less on their sums.
    private static final long LARGE_MATRIX = 1 << 22;

    private final DeviceWeights weights;
    private final Uses uses;
    private final Values values;

    LinearSteps(DeviceWeights weights, Uses uses, Values values) {
        this.weights = weights;
        this.uses = uses;
        this.values = values;
    }

    /** Writes the rows of a matrix that {@code ids} name, or with null ids its first rows. */
    static Launch decodeRows(Struct.Output out, Struct.Matrix matrix, Address ids, int rows, int columns) {
        return new Launch.Kernel("decode_rows", Grid.ofRuns(rows, columns, 8), out, matrix, ids, rows, columns);
    }

    /** Compiles the first node, which is a linear layer, with those after it that join it. Returns how many in all. */
    int compileFirstOf(List<Node> nodes) {
        Node first = nodes.getFirst();
        List<Node> group =
                nodes.stream().takeWhile(node -> canJoin(first, node)).toList();
        Optional<Struct.Matrix> joined = group.size() < 2
                ? Optional.empty()
                : weights.joined(
                        group.stream().map(node -> linear(node).weight()).toList());
        if (joined.isEmpty()) {
            alone(first);
            return 1;
        }
        if (isGatedGemv(group, nodes)) {
            gated(nodes.subList(0, 3), joined.get());
            return 3;
        }
        together(group, joined.get());
        return group.size();
    }

    private static Op.Linear linear(Node node) {
        return (Op.Linear) node.op();
    }

    private boolean canJoin(Node first, Node other) {
        return other.op() instanceof Op.Linear linear
                && linear.activation() == Activation.NONE
                && linear.residual() == null
                && linear.x().equals(linear(first).x())
                && other.role() == first.role()
                && weights.encodingOf(linear.weight())
                        == weights.encodingOf(linear(first).weight());
    }

    /** Whether the group is a gate and an up layer, which the next node alone reads, as their SwiGLU. */
    private boolean isGatedGemv(List<Node> group, List<Node> nodes) {
        if (group.size() != 2
                || nodes.size() < 3
                || !weights.routeOf(linear(group.getFirst())).isGemv()) {
            return false;
        }
        Node next = nodes.get(2);
        return next.op() instanceof Op.SwiGlu swiGlu
                && swiGlu.gate().equals(group.getFirst().output())
                && group.stream()
                        .allMatch(node -> linear(node).bias() == null
                                && node.role() == next.role()
                                && uses.soleReaderOf(node.output()).equals(Optional.of(next)));
    }

    private void gated(List<Node> nodes, Struct.Matrix matrix) {
        Tensor x = linear(nodes.getFirst()).x();
        Tensor out = nodes.getLast().output();
        gemv(
                nodes,
                values.output(out),
                matrix,
                new Struct.Layer(
                        Address.NULL, Address.NULL, x.rows(), x.columns(), out.columns(), Activation.SILU, true));
    }

    private void alone(Node node) {
        Op.Linear linear = linear(node);
        Weight weight = linear.weight();
        Address bias = weights.vector(linear.bias());
        Address residual = values.wide(linear.residual());
        if (weights.routeOf(linear).isGemv()) {
            Struct.Layer layer = new Struct.Layer(
                    bias, residual, linear.x().rows(), weight.columns(), weight.rows(), linear.activation(), false);
            gemv(List.of(node), values.output(node.output()), weights.matrix(weight), layer);
            return;
        }
        Address product = multiply(List.of(node), weights.matrix(weight), weight.rows());
        Values.Sum sum = new Values.Sum(new Struct.Input(product, bias, weight.rows()), residual);
        if (linear.activation() == Activation.NONE) {
            values.leave(node, sum);
        } else {
            values.finish(List.of(node), sum, linear.activation());
        }
    }

    /** Each layer's result is some columns of one product, and its reader adds the bias. */
    private void together(List<Node> group, Struct.Matrix matrix) {
        int outputs = group.stream().mapToInt(node -> node.output().columns()).sum();
        Address columns = multiply(group, matrix, outputs);
        for (Node node : group) {
            Struct.Input input =
                    new Struct.Input(columns, weights.vector(linear(node).bias()), outputs);
            values.leave(node, new Values.Sum(input, Address.NULL));
            columns = columns.plus((long) Float.BYTES * node.output().columns());
        }
    }

    /** The nodes' input times a matrix of so many rows, in fp32, with nothing added. */
    private Address multiply(List<Node> nodes, Struct.Matrix matrix, int outputs) {
        Op.Linear first = linear(nodes.getFirst());
        int rows = first.x().rows();
        int depth = first.x().columns();
        Address product = Address.temporary(Encoding.FP32.bytes(rows, outputs));
        Route route = weights.routeOf(first);
        if (route.isGemv()) {
            Struct.Layer layer =
                    new Struct.Layer(Address.NULL, Address.NULL, rows, depth, outputs, Activation.NONE, false);
            gemv(nodes, Struct.Output.of(product, Encoding.FP32), matrix, layer);
            return product;
        }
        Encoding operands = route.operands();
        Launch.Operand left = new Launch.Operand(values.rounded(first.x(), operands, nodes), depth);
        Launch.Operand right = new Launch.Operand(matrix.codes(), matrix.pitch());
        if (matrix.encoding() != operands) {
            right = new Launch.Operand(Address.temporary(operands.bytes(outputs, depth)), depth);
            values.add(
                    nodes,
                    decodeRows(Struct.Output.of(right.address(), operands), matrix, Address.NULL, outputs, depth));
        }
        Launch.Sizes sizes = new Launch.Sizes(rows, depth, outputs, 1);
        values.add(nodes, new Launch.Product(operands, left, right, true, new Launch.Operand(product, outputs), sizes));
        return product;
    }

    private void gemv(List<Node> nodes, Struct.Output out, Struct.Matrix matrix, Struct.Layer layer) {
        int rowsAtOnce = layer.rows() == 1 ? 1 : Route.GEMV_ROWS;
        long matrixRows = (layer.gated() ? 2L : 1L) * layer.outputs();
        int columnsPerThread = matrixRows * layer.columns() >= LARGE_MATRIX ? 32 : 8;
        int threads = Grid.threadsFor(layer.columns() / columnsPerThread, MOST_GEMV_THREADS);
        Grid grid = new Grid(
                Math.ceilDiv(matrixRows, GEMV_OUTPUTS),
                Math.ceilDiv(layer.rows(), rowsAtOnce),
                threads,
                threads / Grid.WARP * rowsAtOnce * GEMV_OUTPUTS);
        Address x = values.wide(linear(nodes.getFirst()).x());
        values.add(nodes, new Launch.Kernel(rowsAtOnce == 1 ? "gemv_one" : "gemv_four", grid, out, matrix, x, layer));
    }
}
