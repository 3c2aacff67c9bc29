package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how each linear layer runs, and makes its steps. */
final class LinearSteps {
    /** As in weights.cuh. */
    private static final int GEMV_ROWS = 4;

    // Decoding a matrix writes and reads 8 bytes a weight, which is as much as eight GEMV passes over int8 read.
    private static final int MOST_QUANTIZED_GEMV_ROWS = 8 * GEMV_ROWS;

    /** The ways to run a layer. */
    enum Route {
        /** One kernel of ours, which reads the weights as they are held. */
        GEMV,
        SGEMM,
        /** cuBLAS on activations rounded to the weights' 16 bits. */
        TENSOR_CORES,
        /** The weights decoded to fp32, in which every code times its scale is exact, and then SGEMM. */
        DECODED;

        static Route of(Gpu gpu, Encoding encoding, int rows) {
            if (rows <= (encoding.hasScales() ? MOST_QUANTIZED_GEMV_ROWS : GEMV_ROWS)) {
                return GEMV;
            }
            return switch (encoding) {
                case FP32 -> SGEMM;
                case FP16 -> TENSOR_CORES;
                case BF16 -> gpu.hasBf16TensorCores() ? TENSOR_CORES : DECODED;
                case INT8, INT4 -> DECODED;
            };
        }
    }

    private record Narrowed(Tensor x, Encoding encoding) {}

    private final Workbench bench;
    private final @Nullable Blas blas;
    private final long scratch;
    private @Nullable Narrowed inScratch;

    LinearSteps(Workbench bench, NativeLibrary cublas, Graph graph) {
        this.bench = bench;
        List<Op.Linear> large = graph.nodes().stream()
                .flatMap(node -> node.op() instanceof Op.Linear linear ? Stream.of(linear) : Stream.empty())
                .filter(linear -> route(linear) != Route.GEMV)
                .toList();
        blas = large.isEmpty() ? null : new Blas(cublas, bench);
        long scratchBytes = large.stream().mapToLong(this::scratchBytes).max().orElse(0);
        scratch = scratchBytes == 0 ? 0 : bench.holdings().allocate(scratchBytes);
    }

    private Route route(Op.Linear linear) {
        return Route.of(
                bench.gpu(),
                bench.matrix(linear.weight()).encoding(),
                linear.x().rows());
    }

    private long scratchBytes(Op.Linear linear) {
        return switch (route(linear)) {
            case GEMV, SGEMM -> 0;
            case TENSOR_CORES -> 4L * Short.BYTES * Math.ceilDiv(linear.x().size(), 4);
            case DECODED -> Float.BYTES * linear.weight().size();
        };
    }

    /** Stages run in any order, so none may count on what another left in the scratch buffer. */
    void beginStage() {
        inScratch = null;
    }

    List<Runnable> of(Op.Linear linear, Tensor out) {
        Route route = route(linear);
        if (route == Route.GEMV) {
            return List.of(gemv(linear, out));
        }
        Tensor x = linear.x();
        DeviceMatrix matrix = bench.matrix(linear.weight());
        Blas.Operand input = new Blas.Operand(bench.address(x), x.columns());
        Blas.Operand weights = new Blas.Operand(matrix.codes(), matrix.pitch());
        List<Runnable> steps = new ArrayList<>();
        if (route == Route.TENSOR_CORES) {
            narrow(new Narrowed(x, matrix.encoding())).ifPresent(steps::add);
            input = new Blas.Operand(scratch, x.columns());
        } else if (route == Route.DECODED) {
            inScratch = null;
            steps.add(bench.decodeRows(scratch, linear.weight(), 0, out.columns()));
            weights = new Blas.Operand(scratch, x.columns());
        }
        Encoding arithmetic = route == Route.TENSOR_CORES ? matrix.encoding() : Encoding.FP32;
        long product = bench.address(out);
        steps.add(requireNonNull(blas)
                .multiply(arithmetic, input, weights, product, x.rows(), x.columns(), out.columns()));
        if (linear.bias() != null || linear.activation() != Activation.NONE || linear.residual() != null) {
            steps.add(bench.finish(
                    out, product, bench.address(linear.bias()), linear.activation(), bench.address(linear.residual())));
        }
        return steps;
    }

    /** Query, key and value share an input, which is rounded once. */
    private Optional<Runnable> narrow(Narrowed wanted) {
        if (wanted.equals(inScratch)) {
            return Optional.empty();
        }
        inScratch = wanted;
        Tensor x = wanted.x();
        return Optional.of(bench.launch(
                "narrow",
                Kernels.Grid.ofRuns(1, x.size(), 4),
                scratch,
                bench.address(x),
                x.size(),
                Workbench.code(wanted.encoding())));
    }

    private Runnable gemv(Op.Linear linear, Tensor out) {
        DeviceMatrix matrix = bench.matrix(linear.weight());
        return bench.launch(
                "gemv",
                Kernels.Grid.ofWarps(out.columns()).inLayers(Math.ceilDiv(out.rows(), GEMV_ROWS)),
                bench.address(out),
                matrix.codes(),
                matrix.scales(),
                matrix.pitch(),
                Workbench.code(matrix.encoding()),
                bench.address(linear.x()),
                bench.address(linear.bias()),
                bench.address(linear.residual()),
                out.rows(),
                linear.x().columns(),
                out.columns(),
                Workbench.code(linear.activation()));
    }
}
