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
record RowKernelChoice(RowKernel kernel, @Nullable String whyJava) {
    /** In a class of its own, so that a model in fp32 never loads the library. */
    private static final class Current {
        static final RowKernelChoice CHOICE = choose(KernelChoice.current());
    }

    static RowKernelChoice current() {
        return Current.CHOICE;
    }

    private static RowKernelChoice choose(KernelChoice java) {
        if (java.vectorBits() < 256) {
            return new RowKernelChoice(java.kernels(), "the native one replaces only kernels of 256 bits or more");
        }
        if (!RowKernelChoice.class.getModule().isNativeAccessEnabled()) {
            return new RowKernelChoice(
                    java.kernels(), "native access is not enabled; " + NativeLibrary.ENABLE_NATIVE_ACCESS);
        }
        return switch (NativeLibrary.CURRENT) {
            case NativeLibrary.Missing _ -> new RowKernelChoice(java.kernels(), "the native library is not in use");
            case NativeLibrary.Loaded library
            when library.instructionSets().contains("avx2") -> ifSound(new NativeRowKernel(library), java.kernels());
            case NativeLibrary.Loaded _ -> new RowKernelChoice(java.kernels(), "the native one is for x86-64");
        };
    }

    /**
     * Whether to decode in native code. Beside vectors of 512 bits only fp16 gains by it, since the processor widens
     * that in one instruction where Java takes four.
     */
    static boolean isNativeFor(Encoding encoding, KernelChoice java) {
        return (java.vectorBits() > 256 ? encoding == Encoding.FP16 : encoding != Encoding.FP32)
                && current().isNative();
    }

    static RowKernelChoice ifSound(RowKernel kernel, RowKernel java) {
        boolean agrees = Stream.of(Encoding.FP16, Encoding.BF16, Encoding.INT8, Encoding.INT4)
                .allMatch(encoding -> Arrays.equals(selfTest(kernel, encoding), selfTest(java, encoding)));
        return agrees
                ? new RowKernelChoice(kernel, null)
                : new RowKernelChoice(
                        java, "the native one failed its self-test; report this, with the output of doctor");
    }

    boolean isNative() {
        return whyJava == null;
    }

    private static float[] selfTest(RowKernel kernel, Encoding encoding) {
        int blocks = 2;
        SplittableRandom random = new SplittableRandom(1);
        float[] x = new float[blocks * (Encoding.BLOCK + 1)];
        for (int i = 0; i < x.length; i++) {
            x[i] = random.nextFloat(-4, 4);
        }
        // Without the top bit of its exponent, a half is finite.
        int[] words = new int[blocks * PanelLayout.blockWords(encoding)];
        Arrays.setAll(words, _ -> random.nextInt() & 0xbfffbfff);
        float[] sums = new float[Kernels.PANEL];
        kernel.multiplyEncoded(x, blocks * Encoding.BLOCK, encoding, words, 0, sums);
        return sums;
    }
}
