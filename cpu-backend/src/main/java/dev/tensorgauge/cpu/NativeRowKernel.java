package dev.tensorgauge.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tensorgauge.engine.backend.Encoding;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/** Calls a C kernel for decoding. The C code checks nothing, so every bound is checked here. */
final class NativeRowKernel implements RowKernel {
    static final int ROUNDED_INT4 = 4;

    private static final MethodHandle MULTIPLY_ROW =
            NativeLibrary.callOnHeap(ADDRESS, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS);

    private final MemorySegment multiplyRow;

    NativeRowKernel(NativeLibrary.Loaded library, String instructionSet) {
        multiplyRow = library.functions().findOrThrow("multiply_row_" + instructionSet);
    }

    @Override
    public void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
        multiply(x, depth, encoding, code(encoding), words, at, sums);
    }

    @Override
    public void multiplyRounded(float[] x, int depth, int[] words, int at, float[] sums) {
        multiply(x, depth, Encoding.INT4, ROUNDED_INT4, words, at, sums);
    }

    private void multiply(float[] x, int depth, Encoding encoding, int code, int[] words, int at, float[] sums) {
        int figuresPerBlock = code == ROUNDED_INT4 ? 2 : encoding == Encoding.INT4 ? 1 : 0;
        long blocks = Math.ceilDiv(depth, Encoding.BLOCK);
        Objects.checkFromIndexSize(0, blocks * (Encoding.BLOCK + figuresPerBlock), x.length);
        Objects.checkFromIndexSize(at, blocks * PanelLayout.blockWords(encoding), words.length);
        Objects.checkFromIndexSize(0, Kernels.PANEL, sums.length);
        try {
            MULTIPLY_ROW.invokeExact(
                    multiplyRow,
                    MemorySegment.ofArray(x),
                    depth,
                    code,
                    MemorySegment.ofArray(words),
                    at,
                    MemorySegment.ofArray(sums));
        } catch (Throwable e) {
            throw NativeLibrary.failed(e);
        }
    }

    static int code(Encoding encoding) {
        return switch (encoding) {
            case FP16 -> 0;
            case BF16 -> 1;
            case INT8 -> 2;
            case INT4 -> 3;
            case FP32 -> throw new AssertionError(encoding);
        };
    }
}
