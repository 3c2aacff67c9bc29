package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns each node into the steps that compute it, with every buffer and weight looked up once and for all. */
final class StepCompiler {
    private final Workbench bench;
    private final Kernels kernels;
    private final Map<Op.Cache, KvCache> caches = new HashMap<>();
    private final Map<List<Float>, float[]> ropeTables = new HashMap<>();

    // Queries, keys and values come from one input, which is quantized once.
    private @Nullable Tensor lastQuantized;

    StepCompiler(Workbench bench) {
        this.bench = bench;
        kernels = bench.kernels();
    }

    /** A stage may run without those before it, so it relies on nothing that their steps left behind. */
    void beginStage() {
        lastQuantized = null;
    }

    List<Step> compile(Node node) {
        Tensor output = node.output();
        return switch (node.op()) {
            case Op.Linear linear -> linear(linear, output);
            case Op.Attention attention -> attention(attention, output);
            case Op.Gather gather -> List.of(gather(gather, output));
            case Op.SelectRows select -> List.of(select(select, output));
            case Op.Add add -> List.of(add(add, output));
            case Op.LayerNorm norm ->
                List.of(norm(
                        norm.x(), bench.vector(norm.gain()), bench.vector(norm.bias()), true, norm.epsilon(), output));
            case Op.RmsNorm norm ->
                List.of(norm(
                        norm.x(),
                        bench.vector(norm.gain()),
                        bench.zeros(norm.gain().columns()),
                        false,
                        norm.epsilon(),
                        output));
            case Op.Activate activate -> List.of(activate(activate.x(), activate.activation(), null, output));
            case Op.SwiGlu glu -> List.of(activate(glu.gate(), Activation.SILU, glu.up(), output));
            case Op.Rope rope -> List.of(rope(rope, output));
            case Op.ArgMax max -> List.of(argMax(max, output));
            case Op.Pool _ ->
                throw new IllegalArgumentException(
                        "the cpu backend has no Pool op, since its results are on the host already; pool them there");
            case Op.Training training -> List.of(new TrainingSteps(bench).compile(training, output));
        };
    }

    private List<Step> linear(Op.Linear op, Tensor output) {
        return switch (bench.matrix(op.weight())) {
            case PackedMatrix weights -> List.of(new LinearStep(op, weights, output, bench));
            case IntegerMatrix weights -> {
                IntegerLinearStep step = new IntegerLinearStep(op, weights, output, bench);
                boolean isQuantized = op.x().equals(lastQuantized);
                lastQuantized = op.x();
                yield isQuantized ? List.of(step) : List.of(step.quantizing(), step);
            }
        };
    }

    private List<Step> attention(Op.Attention op, Tensor output) {
        if (op.cache() == null) {
            return List.of(new AttentionStep(op, output, null, bench));
        }
        KvCache cache = caches.computeIfAbsent(op.cache(), _ -> new KvCache(op));
        float[] key = bench.floats(op.key());
        float[] value = bench.floats(op.value());
        int[] positions = bench.ints(op.lastKey());
        int length = op.queriesPerSequence();
        Step store = RangeStep.overRows(
                output.rows(),
                op.key().columns(),
                (row, _) -> cache.store(row / length, positions[row], key, value, row));
        return List.of(
                store,
                length == 1
                        ? new DecodeAttentionStep(op, output, cache, bench)
                        : new AttentionStep(op, output, cache, bench));
    }

    private Step gather(Op.Gather op, Tensor output) {
        int[] ids = bench.ints(op.ids());
        float[] out = bench.floats(output);
        int width = output.columns();
        if (op.table().kind() == Weight.Kind.MATRIX) {
            HeldMatrix matrix = bench.matrix(op.table());
            return RangeStep.overRows(output.rows(), width, (row, _) -> matrix.copyRow(ids[row], out, row * width));
        }
        // A reader has buffers of its own, so this is one task; it is a few copies for each token.
        EncodedMatrix.Reader table = bench.table(op.table()).reader();
        return RangeStep.alone(() -> {
            for (int row = 0; row < output.rows(); row++) {
                table.values(ids[row], out, row * width);
            }
        });
    }

    private Step select(Op.SelectRows op, Tensor output) {
        float[] x = bench.floats(op.x());
        int[] rows = bench.ints(op.rows());
        float[] out = bench.floats(output);
        int width = output.columns();
        return RangeStep.overRows(
                output.rows(),
                width,
                (row, _) -> System.arraycopy(
                        x, Objects.checkIndex(rows[row], op.x().rows()) * width, out, row * width, width));
    }

    private Step add(Op.Add op, Tensor output) {
        float[] a = bench.floats(op.a());
        float[] b = bench.floats(op.b());
        float[] out = bench.floats(output);
        int width = output.columns();
        int bStride = op.b().rows() == 1 ? 0 : width;
        return RangeStep.overRows(
                output.rows(),
                width,
                (row, _) -> kernels.add(a, row * width, b, row * bStride, out, row * width, width));
    }

    private Step norm(Tensor input, float[] gain, float[] bias, boolean centres, float epsilon, Tensor output) {
        float[] x = bench.floats(input);
        float[] out = bench.floats(output);
        int width = gain.length;
        return RangeStep.overRows(output.size() / width, width, (row, scratch) -> {
            int at = row * width;
            float mean = centres ? kernels.sum(x, at, width, scratch.lanes) / width : 0;
            float variance = kernels.sumOfSquares(x, at, width, mean, scratch.lanes) / width;
            kernels.normalize(x, at, mean, (float) (1 / Math.sqrt(variance + epsilon)), gain, bias, out);
        });
    }

    /** Goes through scratch, where the last row of a panel can be filled up. */
    private Step activate(Tensor input, Activation activation, @Nullable Tensor times, Tensor output) {
        float[] x = bench.floats(input);
        float[] factors = times == null ? null : bench.floats(times);
        float[] out = bench.floats(output);
        return RangeStep.overElements(output.size(), (from, to, scratch) -> {
            int count = to - from;
            int rows = Math.ceilDiv(count, Kernels.PANEL);
            System.arraycopy(x, from, scratch.first, 0, count);
            Arrays.fill(scratch.first, count, rows * Kernels.PANEL, 0);
            kernels.activate(activation, scratch.first, rows, scratch.second);
            if (factors != null) {
                System.arraycopy(factors, from, scratch.second, 0, count);
                multiply(scratch.first, scratch.second, count);
            }
            System.arraycopy(scratch.first, 0, out, from, count);
        });
    }

    private static void multiply(float[] values, float[] factors, int count) {
        for (int i = 0; i < count; i++) {
            values[i] *= factors[i];
        }
    }

    private Step rope(Op.Rope op, Tensor output) {
        float[] x = bench.floats(op.x());
        int[] positions = bench.ints(op.positions());
        float[] out = bench.floats(output);
        int width = output.columns();
        int headWidth = op.headWidth();
        int half = op.frequencies().size();
        int needed = op.positionLimit() * 2 * half;
        float[] table = ropeTables.compute(
                op.frequencies(), (_, known) -> known != null && known.length >= needed ? known : ropeTable(op));
        return RangeStep.overRows(output.rows(), width, (row, _) -> {
            for (int at = row * width; at < (row + 1) * width; at += headWidth) {
                kernels.rotate(x, at, half, table, positions[row] * 2 * half, out);
                System.arraycopy(x, at + 2 * half, out, at + 2 * half, headWidth - 2 * half);
            }
        });
    }

    private static float[] ropeTable(Op.Rope op) {
        int half = op.frequencies().size();
        float[] table = new float[op.positionLimit() * 2 * half];
        for (int position = 0; position < op.positionLimit(); position++) {
            for (int i = 0; i < half; i++) {
                float angle = position * op.frequencies().get(i);
                table[position * 2 * half + i] = (float) StrictMath.cos(angle);
                table[position * 2 * half + half + i] = (float) StrictMath.sin(angle);
            }
        }
        return table;
    }

    private Step argMax(Op.ArgMax op, Tensor output) {
        float[] x = bench.floats(op.x());
        int[] out = bench.ints(output);
        int width = op.x().columns();
        return RangeStep.overRows(output.rows(), width, (row, _) -> {
            int best = 0;
            float most = x[row * width];
            for (int i = 1; i < width; i++) {
                if (x[row * width + i] > most) {
                    best = i;
                    most = x[row * width + i];
                }
            }
            out[row] = best;
        });
    }
}
