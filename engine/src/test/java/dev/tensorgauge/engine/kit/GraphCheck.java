package dev.tensorgauge.engine.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Builds a graph on seeded values, runs it on a backend, and holds its outputs against the {@link Reference}. */
abstract class GraphCheck {
    static final double TOLERANCE = 5e-6;
    private static final float SENTINEL = -12_345;

    final Random random = new Random(1);
    final Reference reference = new Reference();
    final GraphBuilder graph = new GraphBuilder();
    private final Map<Tensor, IntUnaryOperator> indices = new HashMap<>();
    private final Map<Weight, Encoding> encodings = new HashMap<>();
    Backend backend;
    Plan plan;
    double inputScale = 1;
    Encoding inputEncoding = Encoding.FP32;

    protected abstract Backend open(int threads);

    /**
     * What a linear layer on an input of this shape rounds that input and its weights to, as tensor cores need. The
     * reference then does the same, and the tolerance stays as it is.
     */
    protected Encoding operandsOf(Encoding weights, int rows, int columns) {
        return Encoding.FP32;
    }

    @BeforeEach
    void openBackend() {
        backend = open(3);
        reference.operands = linear -> operandsOf(
                encodings.get(linear.weight()), linear.x().rows(), linear.x().columns());
    }

    @AfterEach
    void closingFreesEverything() {
        backend.close();
        assertThat(backend.bytesInUse()).isZero();
    }

    Weight weight(Weight.Kind kind, Encoding encoding, int rows, int columns) {
        Weight weight = new Weight("w" + reference.weights.size(), kind, Role.OTHER, rows, columns);
        double[][] values = new double[rows][];
        try (Arena arena = Arena.ofConfined()) {
            // Every seventh is so small that fp16 holds it as a subnormal.
            EncodedMatrix matrix = Quantizer.encode(
                    weight,
                    encoding,
                    (_, row) -> {
                        for (int i = 0; i < row.length; i++) {
                            row[i] = (float) (random.nextGaussian() * (i % 7 == 6 ? 4e-5 : 0.2));
                        }
                    },
                    arena);
            float[] row = new float[columns];
            for (int r = 0; r < rows; r++) {
                matrix.reader().values(r, row, 0);
                values[r] = IntStream.range(0, columns).mapToDouble(i -> row[i]).toArray();
            }
            backend.hold(weight, matrix, LoadProfile.off());
        }
        encodings.put(weight, encoding);
        reference.weights.put(weight, values);
        return weight;
    }

    Weight vector(int columns) {
        return weight(Weight.Kind.BIAS, Encoding.FP32, 1, columns);
    }

    Tensor indices(int rows, IntUnaryOperator valueOfRow) {
        Tensor tensor = graph.indices(rows);
        indices.put(tensor, valueOfRow);
        return tensor;
    }

    Tensor out(Op op) {
        return graph.output(graph.append(op));
    }

    Graph compile() {
        Graph built = graph.build();
        plan = backend.compile(built);
        return built;
    }

    void fillInputs(Graph built) {
        for (Tensor input : built.inputs()) {
            double[][] values = new double[input.rows()][input.columns()];
            for (int row = 0; row < values.length; row++) {
                int r = row;
                Arrays.setAll(
                        values[row],
                        _ -> indices.containsKey(input)
                                ? indices.get(input).applyAsInt(r)
                                : (float) (inputScale * random.nextGaussian()));
            }
            write(input, indices.containsKey(input) ? values : Reference.rounded(values, inputEncoding));
        }
    }

    void write(Tensor input, double[][] values) {
        reference.tensors.put(input, values);
        double[] flat = flat(values);
        if (input.type() == Tensor.Type.INT) {
            plan.write(
                    input, DoubleStream.of(flat).mapToInt(value -> (int) value).toArray());
        } else {
            float[] floats = new float[flat.length];
            IntStream.range(0, flat.length).forEach(i -> floats[i] = (float) flat[i]);
            plan.write(input, floats);
        }
    }

    float[] read(Tensor tensor) {
        float[] values = new float[tensor.size() + 1];
        values[tensor.size()] = SENTINEL;
        if (tensor.type() == Tensor.Type.INT) {
            int[] ints = new int[tensor.size()];
            plan.read(tensor, ints);
            IntStream.range(0, ints.length).forEach(i -> values[i] = (float) ints[i]);
        } else {
            plan.read(tensor, values);
        }
        assertThat(values[tensor.size()]).isEqualTo(SENTINEL);
        return Arrays.copyOf(values, tensor.size());
    }

    private static double[] flat(double[][] values) {
        return Stream.of(values).flatMapToDouble(DoubleStream::of).toArray();
    }

    /**
     * Runs every stage twice, on other inputs the second time. Inputs and earlier outputs stand as each op's sentinels.
     */
    void check() {
        graph.endStage("last");
        Graph built = compile();
        for (int replay = 0; replay < 2; replay++) {
            fillInputs(built);
            for (Stage stage : built.stages()) {
                if (replay == 0) {
                    plan.run(stage);
                } else {
                    assertThat(plan.profile(stage)).hasSize(stage.to() - stage.from());
                }
                for (Node node : built.nodesOf(stage)) {
                    reference.run(List.of(node));
                    if (built.outputs().contains(node.output())) {
                        compare(node, built);
                    }
                }
            }
            built.inputs()
                    .forEach(input -> assertThat(Tiny.relativeError(read(input), flat(reference.tensors.get(input))))
                            .isZero());
        }
    }

    /** Later nodes go on from the backend's value, or a last bit of difference could round the other way in them. */
    private void compare(Node node, Graph built) {
        float[] actual = read(node.output());
        double[][] expected = reference.tensors.get(node.output());
        assertThat(Tiny.relativeError(actual, flat(expected)))
                .as(node.op().toString())
                .isLessThan(TOLERANCE + (node.op() instanceof Op.Attention ? softmaxRounding(built, expected) : 0));
        int columns = node.output().columns();
        IntStream.range(0, actual.length).forEach(i -> expected[i / columns][i % columns] = actual[i]);
    }

    /** Softmax weights of 16 bits are each off by a unit roundoff at most, and their mix by that of the largest value. */
    private double softmaxRounding(Graph built, double[][] expected) {
        if (backend.cacheEncoding() == Encoding.FP32) {
            return 0;
        }
        double largestValue = built.nodes().stream()
                .flatMap(node -> node.op() instanceof Op.Attention op ? Stream.of(op.value()) : Stream.empty())
                .mapToDouble(value -> largest(reference.tensors.get(value)))
                .max()
                .orElseThrow();
        return Math.scalb(largestValue, backend.cacheEncoding() == Encoding.FP16 ? -11 : -8) / largest(expected);
    }

    private static double largest(double[][] values) {
        return DoubleStream.of(flat(values)).map(Math::abs).max().orElseThrow();
    }
}
