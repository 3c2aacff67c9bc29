package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Which integer kernels this JVM gets.
 *
 * @param fallback why the kernels are Java's, and the cure
 */
record IntegerKernelChoice(
        IntegerKernels kernels, String compute, @Nullable String fallback) {
    private static final IntegerKernelChoice CURRENT = choose(NativeLibrary.CURRENT);

    static IntegerKernelChoice current() {
        return CURRENT;
    }

    static IntegerKernelChoice choose(NativeLibrary library) {
        return switch (library) {
            case NativeLibrary.Missing(String why) -> inJava(why);
            case NativeLibrary.Loaded loaded -> {
                String fastest = loaded.instructionSets().getFirst();
                yield ifSound(new NativeIntegerKernels(loaded, fastest), fastest.replace('_', '-'));
            }
        };
    }

    static IntegerKernelChoice ifSound(IntegerKernels kernels, String name) {
        return Arrays.equals(selfTest(kernels), selfTest(new JavaIntegerKernels()))
                ? new IntegerKernelChoice(kernels, "w8a8-" + name, null)
                : inJava("the " + name + " kernels failed their self-test; report this, with the output of doctor");
    }

    private static IntegerKernelChoice inJava(String why) {
        return new IntegerKernelChoice(
                new JavaIntegerKernels(),
                "w8a8-java",
                "w8a8 is running on Java kernels, many times slower, because " + why);
    }

    /** Tiles of every height, over two blocks. */
    private static float[] selfTest(IntegerKernels kernels) {
        int rows = 11;
        int blocks = 2;
        SplittableRandom random = new SplittableRandom(1);
        float[] x = new float[rows * blocks * Encoding.BLOCK];
        for (int i = 0; i < x.length; i++) {
            x[i] = random.nextFloat(-4, 4);
        }
        // Codes from -32 to 31 are within the bounds, and the same bytes make finite scales.
        int[] words = new int[IntegerKernels.STRIPS * blocks * IntegerKernels.WEIGHT_WORDS];
        Arrays.setAll(words, _ -> (random.nextInt() & 0x3f3f3f3f) + 0x20202020);
        int[] inputs = new int[rows * blocks * IntegerKernels.INPUT_WORDS];
        float[] sums = new float[rows * Kernels.PANEL];
        kernels.quantize(x, 0, rows * blocks, inputs, 0);
        kernels.multiply(inputs, 0, rows, blocks, words, 0, x, 0, new Destination(sums, Kernels.PANEL, x), 0);
        return sums;
    }
}
