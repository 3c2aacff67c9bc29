package dev.tensorgauge.cpu;

import dev.tensorgauge.internal.Jvm;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which kernels this JVM gets. Vector code that the JIT can't compile to vector instructions is a hundred times slower
 * than plain loops, so the JVM is checked before any vector class is loaded.
 *
 * @param vectorBits 0 if the kernels are scalar
 * @param fallback why the kernels are scalar, and the cure
 */
record KernelChoice(
        Kernels kernels, int vectorBits, @Nullable String fallback) {
    private static final KernelChoice CURRENT = choose();

    static KernelChoice current() {
        return CURRENT;
    }

    String compute() {
        return vectorBits == 0 ? "cpu scalar" : "cpu vector-" + vectorBits;
    }

    private static KernelChoice choose() {
        return obstacle()
                .map(why -> new KernelChoice(
                        new ScalarKernels(), 0, "running on scalar kernels, many times slower, because " + why))
                .orElseGet(() -> new KernelChoice(new VectorKernels(), VectorKernels.bits(), null));
    }

    private static Optional<String> obstacle() {
        if (!hasVectorModule()) {
            return Optional.of("the Vector API module is missing; start Java with --add-modules jdk.incubator.vector");
        }
        Optional<String> stopsC2 = Jvm.flagThatStopsC2();
        if (stopsC2.isPresent()) {
            return Optional.of("the optimizing compiler (C2) is off; remove " + stopsC2.get());
        }
        if (Jvm.option("MaxVectorSize").isEmpty()) {
            return Optional.of("this JVM has no C2 compiler; use a HotSpot server JVM");
        }
        if (Jvm.option("UseAVX").filter(level -> Integer.parseInt(level) < 2).isPresent()) {
            return Optional.of("AVX2 is missing or switched off; remove any -XX:UseAVX flag, or use a newer CPU");
        }
        if (Jvm.optionIs("UseFMA", "false")) {
            return Optional.of(
                    "fused multiply-add is missing or switched off; remove any -XX:-UseFMA flag, or use a newer CPU");
        }
        if (Jvm.option("MaxVectorSize")
                .filter(bytes -> Integer.parseInt(bytes) < 16)
                .isPresent()) {
            return Optional.of("vectors are under 128 bits; remove any -XX:MaxVectorSize flag");
        }
        return Optional.empty();
    }

    static boolean hasVectorModule() {
        try {
            Class.forName("jdk.incubator.vector.FloatVector", false, KernelChoice.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
