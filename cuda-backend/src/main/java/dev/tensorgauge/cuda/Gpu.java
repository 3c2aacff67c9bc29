package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.internal.Units;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;

/**
 * One device, as the driver describes it.
 *
 * @param capability such as 90 for compute capability 9.0
 * @param heldBytes what this JVM's backends have allocated on it
 * @param primaryContext 0 until {@link Context} has retained it
 */
record Gpu(
        NativeLibrary driver,
        int ordinal,
        int handle,
        String name,
        String busId,
        int capability,
        long capacityBytes,
        AtomicLong heldBytes,
        AtomicLong primaryContext) {
    private static final int LEAST_CAPABILITY = 75;
    private static final int TEXT_BYTES = 256;

    static Gpu read(NativeLibrary driver, int ordinal) {
        int handle = (int) driver.resultFirst(NativeFunction.DEVICE, ordinal);
        ToIntFunction<Constant> attribute =
                which -> (int) driver.resultFirst(NativeFunction.DEVICE_ATTRIBUTE, which.value, handle);
        return new Gpu(
                driver,
                ordinal,
                handle,
                text(driver, NativeFunction.DEVICE_NAME, handle),
                text(driver, NativeFunction.DEVICE_BUS_ID, handle),
                10 * attribute.applyAsInt(Constant.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                        + attribute.applyAsInt(Constant.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                driver.resultFirst(NativeFunction.DEVICE_MEMORY, handle),
                new AtomicLong(),
                new AtomicLong());
    }

    private static String text(NativeLibrary driver, NativeFunction function, int handle) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(TEXT_BYTES);
            driver.call(function, text.address(), TEXT_BYTES - 1, handle);
            return text.getString(0);
        }
    }

    Optional<String> whyTooOld() {
        return capability >= LEAST_CAPABILITY
                ? Optional.empty()
                : Optional.of(
                        name + " is sm_" + capability + ", and the kernels need sm_75; use a Turing GPU or later");
    }

    /** Whether anything in this process, ours or not, is using the device. */
    boolean isInUse() {
        return NativeLibrary.result(active ->
                        NativeLibrary.result(flags -> driver.call(NativeFunction.CONTEXT_STATE, handle, flags, active)))
                != 0;
    }

    /** Whether cuBLAS can multiply such floats on them, with no loss beyond the floats' own. */
    boolean hasTensorCoresFor(Encoding floats) {
        return floats == Encoding.FP16 || (floats == Encoding.BF16 && capability >= 80);
    }

    /** The workspace that cuBLAS's manual advises. */
    long blasWorkspaceBytes() {
        return capability >= 90 ? 32 << 20 : 4 << 20;
    }

    String label() {
        return "cuda:" + ordinal + " " + name;
    }

    @Override
    public String toString() {
        return label() + ", sm_" + capability + ", " + Units.bytes((double) capacityBytes);
    }
}
