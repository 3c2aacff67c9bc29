package dev.tensorgauge.engine.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every backend must pass: extend it, and say how to open one. */
public abstract class ConformanceKit {
    static final double TOLERANCE = 5e-6;
    private static final float SENTINEL = -12_345;

    final Random random = new Random(1);
    final Reference reference = new Reference();
    final GraphBuilder graph = new GraphBuilder();
    private final Map<Tensor, IntUnaryOperator> indices = new HashMap<>();
    private Backend backend;
    Plan plan;
    double inputScale = 1;

    protected abstract Backend open(int threads);

    /**
     * Whether a linear layer on so many rows rounds its input to its weights' 16 bits, as tensor cores need. The
     * reference then does the same, and the tolerance stays as it is.
     */
    protected boolean roundsActivations(Encoding weights, int rows) {
        return false;
    }

    @BeforeEach
    void openBackend() {
        backend = open(3);
    }

    @AfterEach
    void closingFreesEverything() {
        backend.close();
        assertThat(backend.bytesInUse()).isZero();
    }

    private Weight weight(Weight.Kind kind, Encoding encoding, int rows, int columns) {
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
        reference.weights.put(weight, values);
        return weight;
    }

    private Weight vector(int columns) {
        return weight(Weight.Kind.BIAS, Encoding.FP32, 1, columns);
    }

    Tensor indices(int rows, IntUnaryOperator valueOfRow) {
        Tensor tensor = graph.indices(rows);
        indices.put(tensor, valueOfRow);
        return tensor;
    }

    void out(Op op) {
        graph.output(graph.append(op));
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
            write(input, values);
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
                reference.run(built.nodesOf(stage));
                if (replay == 0) {
                    plan.run(stage);
                } else {
                    assertThat(plan.profile(stage)).hasSize(stage.to() - stage.from());
                }
                for (Node node : built.nodesOf(stage)) {
                    if (built.outputs().contains(node.output())) {
                        assertThat(Tiny.relativeError(read(node.output()), flat(reference.tensors.get(node.output()))))
                                .as(node.op().toString())
                                .isLessThan(TOLERANCE);
                    }
                }
            }
            built.inputs()
                    .forEach(input -> assertThat(Tiny.relativeError(read(input), flat(reference.tensors.get(input))))
                            .isZero());
        }
    }

    @ParameterizedTest
    @EnumSource(Encoding.class)
    void linear(Encoding encoding) {
        reference.inputEncoding = (_, rows) -> roundsActivations(encoding, rows) ? encoding : Encoding.FP32;
        List<Activation> activations = List.of(Activation.values());
        int[][] shapes = {
            {1, 1, 1}, {1, 130, 257}, {3, 65, 33}, {4, 64, 32}, {7, 17, 131}, {133, 70, 45}, {40, 128, 256}
        };
        for (int i = 0; i < shapes.length; i++) {
            int rows = shapes[i][0];
            Weight matrix = weight(Weight.Kind.MATRIX, encoding, shapes[i][1], shapes[i][2]);
            Tensor x = graph.input(rows, matrix.columns());
            out(new Op.Linear(x, matrix, null, Activation.NONE, null));
            out(new Op.Linear(
                    x,
                    matrix,
                    vector(matrix.rows()),
                    activations.get(i % activations.size()),
                    graph.input(rows, matrix.rows())));
        }
        check();
    }

    @ParameterizedTest
    @EnumSource(Encoding.class)
    void gather(Encoding encoding) {
        Tensor ids = indices(9, row -> row == 0 ? 69 : random.nextInt(70));
        out(new Op.Gather(weight(Weight.Kind.TABLE, encoding, 70, 37), ids));
        out(new Op.Gather(weight(Weight.Kind.MATRIX, encoding, 70, 37), ids));
        check();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 15, 64, 203})
    void rowOps(int width) {
        Tensor x = graph.input(45, width);
        Tensor shifted = graph.add(x, graph.input(1, width));
        out(new Op.Add(shifted, x));
        out(new Op.LayerNorm(shifted, vector(width), vector(width), 0.1f));
        out(new Op.RmsNorm(x, vector(width), 0.1f));
        out(new Op.RmsNorm(graph.input(5, 3 * width), vector(width), 0.1f));
        out(new Op.SwiGlu(x, shifted));
        out(new Op.SelectRows(x, indices(3, _ -> random.nextInt(45))));
        out(new Op.ArgMax(x));
        check();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 2, 200})
    void activationsOverTheirWholeRange(double scale) {
        inputScale = scale;
        Tensor x = graph.input(9, 111);
        Stream.of(Activation.values()).forEach(activation -> out(new Op.Activate(x, activation)));
        check();
    }

    @Test
    void argMaxOfAVocabulary() {
        out(new Op.ArgMax(graph.input(5, 9001)));
        check();
    }

    @Test
    void rope() {
        Tensor positions = indices(6, _ -> random.nextInt(500));
        for (int[] sizes : new int[][] {{6, 3}, {70, 35}, {64, 16}}) {
            List<Float> frequencies =
                    IntStream.range(0, sizes[1]).mapToObj(i -> 1f / (1 + i * i)).toList();
            out(new Op.Rope(graph.input(6, 2 * sizes[0]), positions, sizes[0], frequencies, 500));
        }
        check();
    }

    private void attend(int batch, int length, Op.Heads heads, Op.Cache cache, IntUnaryOperator lastKey) {
        int rows = batch * length;
        out(new Op.Attention(
                graph.input(rows, heads.count() * heads.width()),
                graph.input(rows, heads.shared() * heads.width()),
                graph.input(rows, heads.shared() * heads.width()),
                indices(rows, lastKey),
                batch,
                heads,
                cache));
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "13, 70", "64, 32", "131, 6", "5, 128", "3, 256"})
    void attentionPaddedAndCausal(int length, int width) {
        Op.Heads heads = new Op.Heads(4, 2, width, (float) (1.5 / Math.sqrt(width)));
        attend(2, length, heads, null, row -> row < length ? length - 1 : length / 3);
        attend(2, length, heads, null, row -> row % length);
        check();
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 70})
    void attentionThroughACache(int width) {
        Op.Heads heads = new Op.Heads(2, 1, width, (float) (1 / Math.sqrt(width)));
        Op.Cache cache = new Op.Cache("layer", 70);
        attend(2, 63, heads, cache, row -> row % 63);
        for (int step = 0; step < 3; step++) {
            graph.endStage("before " + step);
            int done = step;
            attend(2, 1, heads, cache, row -> (row == 0 ? 63 : 20) + done);
        }
        check();
    }

    @Test
    void attentionOverALongCache() {
        Op.Heads heads = new Op.Heads(1, 1, 8, 0.5f);
        Op.Cache cache = new Op.Cache("layer", 300);
        attend(1, 299, heads, cache, row -> row);
        graph.endStage("prefill");
        attend(1, 1, heads, cache, _ -> 299);
        check();
    }

    @Test
    void misuseIsAnExceptionAndNeverACrash() {
        Tensor ids = graph.indices(40);
        out(new Op.Gather(weight(Weight.Kind.MATRIX, Encoding.INT8, 3, 4000), ids));
        Stage stage = graph.endStage("only");
        Graph built = compile();
        assertThatIllegalArgumentException().isThrownBy(() -> plan.write(ids, new int[41]));
        assertThatIllegalArgumentException().isThrownBy(() -> plan.write(ids, new float[40]));
        plan.write(ids, IntStream.range(0, 40).toArray());
        assertThatThrownBy(() -> plan.run(stage)).isInstanceOf(RuntimeException.class);
        plan.write(ids, new int[40]);
        plan.run(stage);
        backend.close();
        assertThatIllegalStateException().isThrownBy(() -> plan.run(stage));
        assertThatIllegalStateException().isThrownBy(() -> backend.compile(built));
    }
}
