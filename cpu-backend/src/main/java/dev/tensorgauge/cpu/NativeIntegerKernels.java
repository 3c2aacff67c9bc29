package dev.tensorgauge.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tensorgauge.engine.backend.Encoding;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/** Calls the C kernels of w8a8. The C code checks nothing, so every bound is checked here. */
final class NativeIntegerKernels implements IntegerKernels {
    // Constants, so that the JIT inlines them.
    private static final MethodHandle QUANTIZE =
            NativeLibrary.callOnHeap(ADDRESS, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle MULTIPLY = NativeLibrary.callOnHeap(
            ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS,
            JAVA_INT, JAVA_INT);

    private final MemorySegment quantize;
    private final MemorySegment multiply;

    NativeIntegerKernels(NativeLibrary.Loaded library, String instructionSet) {
        quantize = library.functions().findOrThrow("quantize");
        multiply = library.functions().findOrThrow("multiply_" + instructionSet);
    }

    @Override
    public void quantize(float[] x, int xAt, int blocks, int[] inputs, int inputsAt) {
        Objects.checkFromIndexSize(xAt, (long) blocks * Encoding.BLOCK, x.length);
        Objects.checkFromIndexSize(inputsAt, (long) blocks * INPUT_WORDS, inputs.length);
        try {
            QUANTIZE.invokeExact(
                    quantize, MemorySegment.ofArray(x), xAt, blocks, MemorySegment.ofArray(inputs), inputsAt);
        } catch (Throwable e) {
            throw NativeLibrary.failed(e);
        }
    }

    @Override
    public void multiply(
            int[] inputs,
            int inputsAt,
            int rows,
            int blocks,
            int[] words,
            int wordsAt,
            float[] bias,
            int biasAt,
            Destination to,
            int toAt) {
        float[] residual = Objects.requireNonNullElse(to.residual(), to.out());
        Objects.checkIndex(to.stride(), Integer.MAX_VALUE);
        Objects.checkFromIndexSize(
                toAt, (rows - 1L) * to.stride() + Kernels.PANEL, Math.min(to.out().length, residual.length));
        Objects.checkFromIndexSize(biasAt, Kernels.PANEL, bias.length);
        Objects.checkFromIndexSize(wordsAt, (long) blocks * STRIPS * WEIGHT_WORDS, words.length);
        Objects.checkFromIndexSize(inputsAt, (long) rows * blocks * INPUT_WORDS, inputs.length);
        try {
            MULTIPLY.invokeExact(
                    multiply,
                    MemorySegment.ofArray(inputs),
                    inputsAt,
                    rows,
                    blocks,
                    MemorySegment.ofArray(words),
                    wordsAt,
                    MemorySegment.ofArray(bias),
                    biasAt,
                    to.residual() == null ? 0 : 1,
                    MemorySegment.ofArray(residual),
                    MemorySegment.ofArray(to.out()),
                    toAt,
                    to.stride());
        } catch (Throwable e) {
            throw NativeLibrary.failed(e);
        }
    }
}
