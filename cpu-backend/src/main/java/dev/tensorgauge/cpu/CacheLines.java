package dev.tensorgauge.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Finds where cache lines begin in a heap array.
 *
 * <p>A vector that straddles two lines takes two loads, which costs a matrix product up to a fifth of its speed. The JVM
 * aligns an array to eight bytes only, and moves it as it likes, so two copies of one model would differ by luck.
 */
final class CacheLines {
    /** The room that an array needs beyond its contents, in words, for those to begin on a line wherever it lies. */
    static final int SPARE = PanelLayout.LINE - 1;

    /** Only native code is shown an array's address. Scalar kernels have no use for it. */
    static final boolean CAN_BE_FOUND = CacheLines.class.getModule().isNativeAccessEnabled()
            && KernelChoice.current().vectorBits() > 0;

    /** In a class of its own, so that a JVM without native access never asks for it. */
    private static final class Libc {
        @SuppressWarnings("restricted")
        static final MethodHandle MEMMOVE = Linker.nativeLinker()
                .downcallHandle(
                        Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                        FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG),
                        Linker.Option.critical(true));
    }

    private CacheLines() {}

    /**
     * The first word that begins a line, if lines {@link #CAN_BE_FOUND}. A collection may make the answer stale at once,
     * which costs speed and nothing else.
     */
    static int firstIn(MemorySegment array) {
        try {
            // It returns its first argument, and here moves nothing.
            long address = (long) Libc.MEMMOVE.invokeExact(array, array, 0L);
            return (int) (-address / Integer.BYTES & SPARE);
        } catch (Throwable e) {
            throw NativeLibrary.failed(e);
        }
    }
}
