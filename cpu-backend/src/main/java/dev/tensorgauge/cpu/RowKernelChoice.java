package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which kernel multiplies a lone row by encoded weights. Nobody asks for the native one, so it is taken only where the
 * JVM would not warn of it.
 *
 * @param whyJava null if the kernel is native
 */
record RowKernelChoice(
        RowKernel kernel, String name, @Nullable String whyJava) {
    private static final int TEST_BLOCKS = 2;
    private static final int TEST_DEPTH = TEST_BLOCKS * Encoding.BLOCK;

    /** In a class of its own, so that a model in fp32 never loads the library. */
    private static final class Current {
        static final RowKernelChoice CHOICE = choose(KernelChoice.current());
    }

    static RowKernelChoice current() {
        return Current.CHOICE;
    }

    private static RowKernelChoice choose(KernelChoice java) {
        if (java.vectorBits() < 256) {
            return inJava(java.kernels(), "the native one replaces only kernels of 256 bits or more");
        }
        if (!RowKernelChoice.class.getModule().isNativeAccessEnabled()) {
            return inJava(java.kernels(), "native access is not enabled; " + NativeLibrary.ENABLE_NATIVE_ACCESS);
        }
        String name = java.vectorBits() > 256 ? "avx512" : "avx2";
        return switch (NativeLibrary.CURRENT) {
            case NativeLibrary.Missing _ -> inJava(java.kernels(), "the native library is not in use");
            case NativeLibrary.Loaded library
            when library.processorHas(name) -> ifSound(new NativeRowKernel(library, name), name, java.kernels());
            case NativeLibrary.Loaded _ -> inJava(java.kernels(), "the native one is for x86-64");
        };
    }

    private static RowKernelChoice inJava(RowKernel java, String why) {
        return new RowKernelChoice(java, "java", why);
    }

    static boolean isNativeFor(Encoding encoding) {
        return encoding != Encoding.FP32 && current().whyJava() == null;
    }

    static RowKernelChoice ifSound(RowKernel kernel, String name, RowKernel java) {
        boolean agrees = Stream.of(Encoding.FP16, Encoding.BF16, Encoding.INT8, Encoding.INT4)
                        .allMatch(encoding -> Arrays.equals(selfTest(kernel, encoding), selfTest(java, encoding)))
                && Arrays.equals(roundedSelfTest(kernel), roundedSelfTest(java));
        return agrees
                ? new RowKernelChoice(kernel, name, null)
                : inJava(java, "the native one failed its self-test; report this, with the output of doctor");
    }

    private static float[] selfTest(RowKernel kernel, Encoding encoding) {
        float[] sums = new float[Kernels.PANEL];
        kernel.multiplyEncoded(testRow(), TEST_DEPTH, encoding, testWords(encoding), 0, sums);
        return sums;
    }

    private static float[] roundedSelfTest(RowKernel kernel) {
        float[] x = testRow();
        RoundedRow.round(x, TEST_DEPTH);
        float[] sums = new float[Kernels.PANEL];
        kernel.multiplyRounded(x, TEST_DEPTH, testWords(Encoding.INT4), 0, sums);
        return sums;
    }

    private static float[] testRow() {
        SplittableRandom random = new SplittableRandom(1);
        float[] x = new float[TEST_BLOCKS * (Encoding.BLOCK + 2)];
        for (int i = 0; i < x.length; i++) {
            x[i] = random.nextFloat(-4, 4);
        }
        return x;
    }

    private static int[] testWords(Encoding encoding) {
        // Without the top bit of its exponent, a half is finite.
        return new SplittableRandom(2)
                .ints(TEST_BLOCKS * (long) PanelLayout.blockWords(encoding))
                .map(word -> word & 0xbfffbfff)
                .toArray();
    }
}
