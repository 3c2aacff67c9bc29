package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tensorgauge.engine.backend.Encoding;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A cuBLAS handle on one plan's stream. */
final class Blas {
    // Each lets cuBLAS do fp32 work in fewer bits, unless a call asks for pedantic arithmetic.
    private static final List<String> SHORTCUT_VARIABLES =
            List.of("NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION");

    /** A row-major matrix, with so many elements from one row to the next. */
    record Operand(long address, int pitch) {}

    private final NativeLibrary library;
    private final long handle;
    private final long one;
    private final long zero;

    Blas(NativeLibrary library, Workbench bench) {
        this.library = library;
        MemorySegment scalars = bench.holdings().createArena().allocateFrom(JAVA_FLOAT, 1, 0);
        one = scalars.address();
        zero = one + Float.BYTES;
        // A capture can't allocate, so cuBLAS gets its workspace now; setting the stream would take it away again.
        long workspaceBytes = bench.gpu().blasWorkspaceBytes();
        long workspace = bench.holdings().allocate(workspaceBytes);
        handle = bench.holdings().create(library, NativeFunction.BLAS_CREATE, NativeFunction.BLAS_DESTROY);
        library.call(NativeFunction.BLAS_SET_STREAM, handle, bench.stream());
        library.call(NativeFunction.BLAS_SET_WORKSPACE, handle, workspace, workspaceBytes);
    }

    /** Those of the environment's settings that would make fp32 less than fp32. */
    static List<String> shortcutsInEnvironment() {
        return SHORTCUT_VARIABLES.stream()
                .filter(name -> !System.getenv().getOrDefault(name, "0").equals("0"))
                .map(name -> name + "=" + System.getenv(name))
                .toList();
    }

    /**
     * {@code out = x * transpose(weights)}, summed and stored in fp32. cuBLAS is column-major, and so sees each matrix
     * transposed: it is asked for {@code transpose(out) = weights * transpose(x)}.
     */
    Runnable multiply(Encoding encoding, Operand x, Operand weights, long out, int rows, int depth, int outputs) {
        Constant type =
                switch (encoding) {
                    case FP16 -> Constant.CUDA_R_16F;
                    case BF16 -> Constant.CUDA_R_16BF;
                    default -> Constant.CUDA_R_32F;
                };
        Constant compute =
                encoding == Encoding.FP32 && !shortcutsInEnvironment().isEmpty()
                        ? Constant.CUBLAS_COMPUTE_32F_PEDANTIC
                        : Constant.CUBLAS_COMPUTE_32F;
        return library.prepare(
                NativeFunction.BLAS_GEMM,
                handle,
                Constant.CUBLAS_OP_T.value,
                Constant.CUBLAS_OP_N.value,
                outputs,
                rows,
                depth,
                one,
                weights.address(),
                type.value,
                weights.pitch(),
                x.address(),
                type.value,
                x.pitch(),
                zero,
                out,
                Constant.CUDA_R_32F.value,
                outputs,
                compute.value,
                Constant.CUBLAS_GEMM_DEFAULT.value);
    }
}
