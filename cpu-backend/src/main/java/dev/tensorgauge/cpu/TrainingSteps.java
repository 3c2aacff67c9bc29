package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Arrays;

/** The steps of the ops that only training uses. */
record TrainingSteps(Workbench bench) {
    private static final int BAND = 128;

    Step compile(Op.Training op, Tensor output) {
        float[] out = bench.floats(output);
        return switch (op) {
            case Op.MatMul product -> matMul(product, output);
            case Op.SumRows sum -> sumRows(sum.x(), out);
            case Op.ActivationGradient gradient -> activationGradient(gradient, out);
            case Op.CrossEntropy loss -> crossEntropy(loss, out);
            case Op.CrossEntropyGradient gradient -> crossEntropyGradient(gradient.loss(), out);
            case Op.AdamUpdate update -> adam(update);
        };
    }

    /** Both sides change from step to step, so the right one is packed into panels as it is needed. */
    private Step matMul(Op.MatMul op, Tensor output) {
        float[] a = bench.floats(op.a());
        float[] b = bench.floats(op.b());
        float[] out = bench.floats(output);
        int rowStride = op.transposeA() ? 1 : op.a().columns();
        int step = op.transposeA() ? op.a().columns() : 1;
        int panels = Math.ceilDiv(output.columns(), PANEL);
        return new RangeStep(panels * Math.ceilDiv(output.rows(), BAND), 1, BAND * PANEL, (task, _, scratch) -> {
            int firstRow = task / panels * BAND;
            int firstColumn = task % panels * PANEL;
            int rows = Math.min(BAND, output.rows() - firstRow);
            int columns = Math.min(PANEL, output.columns() - firstColumn);
            Arrays.fill(scratch.first, 0, rows * PANEL, 0);
            int panelAt = scratch.lineInSecond();
            for (int k = 0; k < op.depth(); k += BAND) {
                int depth = Math.min(BAND, op.depth() - k);
                pack(op, b, k, depth, firstColumn, columns, scratch.second, panelAt);
                bench.kernels()
                        .multiply(
                                a,
                                firstRow * rowStride + k * step,
                                rowStride,
                                step,
                                rows,
                                depth,
                                scratch.second,
                                panelAt,
                                scratch.first,
                                0);
            }
            for (int row = 0; row < rows; row++) {
                System.arraycopy(
                        scratch.first, row * PANEL, out, (firstRow + row) * output.columns() + firstColumn, columns);
            }
        });
    }

    private static void pack(
            Op.MatMul op, float[] b, int k, int depth, int firstColumn, int columns, float[] panel, int panelAt) {
        int stride = op.b().columns();
        if (columns < PANEL) {
            Arrays.fill(panel, panelAt, panelAt + depth * PANEL, 0);
        }
        if (op.transposeB()) {
            Panels.transposeIn(b, firstColumn * stride + k, stride, columns, depth, 1, panel, panelAt);
            return;
        }
        for (int row = 0; row < depth; row++) {
            System.arraycopy(b, (k + row) * stride + firstColumn, panel, panelAt + row * PANEL, columns);
        }
    }

    private Step sumRows(Tensor input, float[] out) {
        float[] x = bench.floats(input);
        return RangeStep.alone(() -> {
            Arrays.fill(out, 0, input.columns(), 0);
            for (int row = 0; row < input.rows(); row++) {
                bench.kernels().add(out, 0, x, row * input.columns(), out, 0, input.columns());
            }
        });
    }

    private Step activationGradient(Op.ActivationGradient op, float[] out) {
        float[] x = bench.floats(op.x());
        float[] upstream = bench.floats(op.upstream());
        return RangeStep.overElements(op.x().size(), (from, to, _) -> {
            for (int i = from; i < to; i++) {
                out[i] = upstream[i] * Curves.slope(op.activation(), x[i]);
            }
        });
    }

    private Step crossEntropy(Op.CrossEntropy op, float[] out) {
        float[] logits = bench.floats(op.logits());
        int[] labels = bench.ints(op.labels());
        int classes = op.logits().columns();
        return RangeStep.alone(() -> {
            double total = 0;
            for (int row = 0; row < op.logits().rows(); row++) {
                total += logSumExp(logits, row * classes, classes)
                        - logits[row * classes + checkLabel(labels[row], classes)];
            }
            out[0] = (float) (total / op.logits().rows());
        });
    }

    private Step crossEntropyGradient(Op.CrossEntropy op, float[] out) {
        float[] logits = bench.floats(op.logits());
        int[] labels = bench.ints(op.labels());
        int rows = op.logits().rows();
        int classes = op.logits().columns();
        return RangeStep.overRows(rows, classes, (row, _) -> {
            double norm = logSumExp(logits, row * classes, classes);
            int label = checkLabel(labels[row], classes);
            for (int i = 0; i < classes; i++) {
                out[row * classes + i] =
                        (float) ((Math.exp(logits[row * classes + i] - norm) - (i == label ? 1 : 0)) / rows);
            }
        });
    }

    private static int checkLabel(int label, int classes) {
        if (label < 0 || label >= classes) {
            throw new IllegalArgumentException(
                    "label is " + label + " for " + classes + " classes; use 0 to " + (classes - 1));
        }
        return label;
    }

    private static double logSumExp(float[] logits, int at, int count) {
        float most = Float.NEGATIVE_INFINITY;
        for (int i = at; i < at + count; i++) {
            most = Math.max(most, logits[i]);
        }
        double sum = 0;
        for (int i = at; i < at + count; i++) {
            sum += Math.exp(logits[i] - most);
        }
        return most + Math.log(sum);
    }

    private Step adam(Op.AdamUpdate op) {
        float[] parameter = bench.floats(op.parameter());
        float[] gradient = bench.floats(op.gradient());
        float[] mean = bench.floats(op.mean());
        float[] variance = bench.floats(op.variance());
        int[] step = bench.ints(op.step());
        Op.AdamSettings settings = op.settings();
        return RangeStep.overElements(op.parameter().size(), (from, to, _) -> {
            float beta1 = settings.beta1();
            float beta2 = settings.beta2();
            float kept = 1 - settings.learningRate() * settings.weightDecay();
            float stepSize = (float) (settings.learningRate() / (1 - Math.pow(beta1, step[0])));
            float unbias = (float) (1 / Math.sqrt(1 - Math.pow(beta2, step[0])));
            for (int i = from; i < to; i++) {
                mean[i] = beta1 * mean[i] + (1 - beta1) * gradient[i];
                variance[i] = beta2 * variance[i] + (1 - beta2) * gradient[i] * gradient[i];
                parameter[i] = kept * parameter[i]
                        - stepSize * mean[i] / ((float) Math.sqrt(variance[i]) * unbias + settings.epsilon());
            }
        });
    }
}
