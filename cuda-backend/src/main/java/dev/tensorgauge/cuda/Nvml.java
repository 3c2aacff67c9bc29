package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/** One GPU's sensors. Any of them may be missing, on a virtual or a consumer card say, and is then absent. */
final class Nvml {
    private static final int MOST_PROCESSES = 1024;

    private final NativeLibrary library;
    private final long device;

    private Nvml(NativeLibrary library, long device) {
        this.library = library;
        this.device = device;
    }

    /** Matches by bus id, since NVML numbers devices in an order of its own. */
    static Optional<Nvml> open(NativeLibrary library, Gpu gpu) {
        try (Arena arena = Arena.ofConfined()) {
            library.call(NativeFunction.NVML_INIT);
            long busId = arena.allocateFrom(gpu.busId()).address();
            return Optional.of(new Nvml(
                    library, NativeLibrary.result(device -> library.call(NativeFunction.NVML_DEVICE, busId, device))));
        } catch (CudaException _) {
            return Optional.empty();
        }
    }

    OptionalLong usedBytes() {
        return read(arena -> {
            MemorySegment memory = arena.allocate(Constant.MEMORY_SIZE.value, Long.BYTES);
            memory.set(JAVA_INT, 0, Constant.MEMORY_VERSION.value);
            library.call(NativeFunction.NVML_MEMORY, device, memory.address());
            return memory.get(JAVA_LONG, Constant.MEMORY_USED_OFFSET.value);
        });
    }

    OptionalLong busyPercent() {
        return read(arena -> {
            MemorySegment rates = arena.allocate(Constant.UTILIZATION_SIZE.value, Integer.BYTES);
            library.call(NativeFunction.NVML_UTILIZATION, device, rates.address());
            return rates.get(JAVA_INT, Constant.UTILIZATION_GPU_OFFSET.value);
        });
    }

    OptionalLong milliwatts() {
        return number(NativeFunction.NVML_POWER);
    }

    OptionalLong millijoules() {
        return number(NativeFunction.NVML_ENERGY);
    }

    OptionalLong throttleReasons() {
        return number(NativeFunction.NVML_THROTTLING);
    }

    /** Only their count: inside a container, the process ids are the host's and ours can't be told among them. */
    OptionalLong processes() {
        return read(arena -> {
            MemorySegment count = arena.allocateFrom(JAVA_INT, MOST_PROCESSES);
            // Twice the room, since the 535 driver's first releases wrote a longer struct under the same name.
            MemorySegment list = arena.allocate(2L * MOST_PROCESSES * Constant.PROCESS_SIZE.value, Long.BYTES);
            library.call(NativeFunction.NVML_PROCESSES, device, count.address(), list.address());
            return count.get(JAVA_INT, 0);
        });
    }

    private OptionalLong number(NativeFunction function) {
        return read(_ -> NativeLibrary.result(value -> library.call(function, device, value)));
    }

    private static OptionalLong read(ToLongFunction<Arena> sensor) {
        try (Arena arena = Arena.ofConfined()) {
            return OptionalLong.of(sensor.applyAsLong(arena));
        } catch (CudaException _) {
            return OptionalLong.empty();
        }
    }
}
