package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tensorgauge.engine.backend.Encoding;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/** A cuBLAS handle on one plan's stream. */
final class Blas {
    // Each lets cuBLAS do fp32 work in fewer bits, unless a call asks for pedantic arithmetic.
    private static final List<String> SHORTCUT_VARIABLES =
            List.of("NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION");

    private final NativeLibrary library;
    private final long handle;
    private final long one;
    private final long zero;

    Blas(NativeLibrary library, Gpu gpu, Holdings holdings, long stream) {
        this.library = library;
        MemorySegment scalars = holdings.createArena().allocateFrom(JAVA_FLOAT, 1, 0);
        one = scalars.address();
        zero = one + Float.BYTES;
        // A capture can't allocate, so cuBLAS gets its workspace now; setting the stream would take it away again.
        long workspaceBytes = gpu.blasWorkspaceBytes();
        long workspace = holdings.allocate(workspaceBytes);
        handle = holdings.create(library, NativeFunction.BLAS_CREATE, NativeFunction.BLAS_DESTROY);
        library.call(NativeFunction.BLAS_SET_STREAM, handle, stream);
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
     * cuBLAS is column-major, and so sees each matrix transposed: it is asked for {@code transpose(out) =
     * transpose(right) * transpose(left)}. The call for a batch is the one for a pair, with strides and a count added.
     */
    Runnable prepare(Launch.Product product, ToLongFunction<Address> pointers) {
        Launch.Sizes sizes = product.sizes();
        boolean isBatch = sizes.count() > 1;
        LongStream.Builder arguments = LongStream.builder()
                .add(handle)
                .add((product.transposed() ? Constant.CUBLAS_OP_T : Constant.CUBLAS_OP_N).value)
                .add(Constant.CUBLAS_OP_N.value)
                .add(sizes.columns())
                .add(sizes.rows())
                .add(sizes.depth());
        BiConsumer<Launch.Operand, Encoding> addOperand = (operand, encoding) -> {
            arguments.add(pointers.applyAsLong(operand.address()));
            arguments.add(typeOf(encoding).value).add(operand.pitch());
            if (isBatch) {
                arguments.add(operand.stride());
            }
        };
        arguments.add(one);
        addOperand.accept(product.right(), product.encoding());
        addOperand.accept(product.left(), product.encoding());
        arguments.add(zero);
        addOperand.accept(product.out(), Encoding.FP32);
        if (isBatch) {
            arguments.add(sizes.count());
        }
        arguments.add(arithmeticFor(product.encoding()).value).add(Constant.CUBLAS_GEMM_DEFAULT.value);
        return library.prepare(
                isBatch ? NativeFunction.BLAS_GEMM_BATCH : NativeFunction.BLAS_GEMM,
                arguments.build().toArray());
    }

    private static Constant typeOf(Encoding encoding) {
        return switch (encoding) {
            case FP16 -> Constant.CUDA_R_16F;
            case BF16 -> Constant.CUDA_R_16BF;
            default -> Constant.CUDA_R_32F;
        };
    }

    private static Constant arithmeticFor(Encoding encoding) {
        return encoding == Encoding.FP32 && !shortcutsInEnvironment().isEmpty()
                ? Constant.CUBLAS_COMPUTE_32F_PEDANTIC
                : Constant.CUBLAS_COMPUTE_32F;
    }
}
