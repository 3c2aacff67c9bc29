package dev.tensorgauge.cpu;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.tensorgauge.engine.backend.Encoding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Writes down each call and its result, for src/test/emulator/replay.c to make again where no JVM runs. */
record RecordingKernels(IntegerKernels kernels, Path file) implements IntegerKernels {
    static IntegerKernels ifAsked(IntegerKernels kernels) {
        String file = System.getProperty("record.calls");
        return file == null ? kernels : new RecordingKernels(kernels, Path.of(file));
    }

    static RowKernel rowsIfAsked(RowKernel kernel) {
        return ifAsked(null) instanceof RecordingKernels recorder ? new Rows(kernel, recorder) : kernel;
    }

    private record Rows(RowKernel kernel, RecordingKernels recorder) implements RowKernel {
        @Override
        public void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
            int[] before = bits(sums);
            kernel.multiplyEncoded(x, depth, encoding, words, at, sums);
            recorder.append(
                    new int[] {3, depth, NativeRowKernel.code(encoding), at}, bits(x), words, before, bits(sums));
        }

        @Override
        public void multiplyRounded(float[] x, int depth, int[] words, int at, float[] sums) {
            int[] before = bits(sums);
            kernel.multiplyRounded(x, depth, words, at, sums);
            recorder.append(new int[] {3, depth, NativeRowKernel.ROUNDED_INT4, at}, bits(x), words, before, bits(sums));
        }
    }

    @Override
    public void quantize(float[] x, int xAt, int blocks, int[] inputs, int inputsAt) {
        kernels.quantize(x, xAt, blocks, inputs, inputsAt);
        append(new int[] {1, 1, blocks, xAt, inputsAt}, bits(x), inputs);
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
        int[] before = bits(to.out());
        kernels.multiply(inputs, inputsAt, rows, blocks, words, wordsAt, bias, biasAt, to, toAt);
        append(
                new int[] {2, rows, blocks, inputsAt, wordsAt, biasAt, toAt, to.stride()},
                inputs,
                words,
                bits(bias),
                to.residual() == null ? new int[0] : bits(to.residual()),
                before,
                bits(to.out()));
    }

    private static int[] bits(float[] values) {
        return IntStream.range(0, values.length)
                .map(i -> Float.floatToIntBits(values[i]))
                .toArray();
    }

    /** Each array follows its length. */
    private void append(int[]... arrays) {
        for (int[] array : arrays) {
            ByteBuffer bytes =
                    ByteBuffer.allocate(Integer.BYTES * (1 + array.length)).order(ByteOrder.LITTLE_ENDIAN);
            bytes.asIntBuffer().put(array.length).put(array);
            try {
                Files.write(file, bytes.array(), CREATE, APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
