package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** Our kernels, loaded into one context. */
final class Kernels {
    static final int WARP = 32;

    /** A launch's blocks, its threads in each, and the four-byte words of shared memory in each. */
    record Grid(long blocks, int layers, int threads, int sharedWords) {
        private static final int USUAL_THREADS = 128;

        static Grid ofThreads(long count) {
            return new Grid(Math.ceilDiv(count, USUAL_THREADS), 1, USUAL_THREADS, 0);
        }

        static Grid ofWarps(long count) {
            return ofThreads(count * WARP);
        }

        /** A thread for each run of so many columns in each row. */
        static Grid ofRuns(long rows, int columns, int run) {
            return ofThreads(rows * Math.ceilDiv(columns, run));
        }

        Grid {
            if (blocks > Integer.MAX_VALUE) {
                throw new IllegalArgumentException(
                        "a launch of " + blocks + " blocks is over CUDA's 2^31; use a smaller shape");
            }
        }

        Grid inLayers(int count) {
            return new Grid(blocks, count, threads, sharedWords);
        }
    }

    private final NativeLibrary driver;
    private final Map<String, Long> functions = new HashMap<>();

    Kernels(NativeLibrary driver, Holdings holdings) {
        this.driver = driver;
        try (Arena arena = Arena.ofConfined()) {
            long module = holdings.create(
                    NativeFunction.MODULE_LOAD,
                    NativeFunction.MODULE_UNLOAD,
                    arena.allocateFrom(Ptx.TEXT).address());
            for (String name : Ptx.kernels()) {
                functions.put(
                        name,
                        driver.resultFirst(
                                NativeFunction.MODULE_FUNCTION,
                                module,
                                arena.allocateFrom(name).address()));
            }
        }
    }

    /** A launch that can be made for as long as the arena is open. Pointers are longs. */
    Runnable prepare(String kernel, Grid grid, long stream, Arena arena, Number... arguments) {
        Ptx.check(kernel, arguments);
        // The driver wants a pointer to each value, so the values follow the pointers.
        MemorySegment block = arena.allocate(JAVA_LONG, 2L * arguments.length);
        for (int i = 0; i < arguments.length; i++) {
            long slot = (long) arguments.length + i;
            block.setAtIndex(JAVA_LONG, i, block.address() + Long.BYTES * slot);
            block.setAtIndex(
                    JAVA_LONG,
                    slot,
                    arguments[i] instanceof Float value ? Float.floatToRawIntBits(value) : arguments[i].longValue());
        }
        return driver.prepare(
                NativeFunction.LAUNCH,
                requireNonNull(functions.get(kernel)),
                grid.blocks(),
                grid.layers(),
                1,
                grid.threads(),
                1,
                1,
                (long) Float.BYTES * grid.sharedWords(),
                stream,
                block.address(),
                0);
    }
}
