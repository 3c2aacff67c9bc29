package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Our kernels, loaded into one context. */
final class Kernels {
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

    /** A launch that can be made for as long as the arena is open. */
    Runnable prepare(Launch.Kernel kernel, ToLongFunction<Address> pointers, long stream, Arena arena) {
        List<Object> arguments = kernel.arguments();
        Ptx.check(kernel.name(), arguments);
        // The driver wants a pointer to each value.
        MemorySegment block = arena.allocate(JAVA_LONG, arguments.size());
        for (int i = 0; i < arguments.size(); i++) {
            block.setAtIndex(
                    JAVA_LONG, i, pack(arguments.get(i), pointers, arena).address());
        }
        Grid grid = kernel.grid();
        return driver.prepare(
                NativeFunction.LAUNCH,
                requireNonNull(functions.get(kernel.name())),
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

    /** Structs have their pointers first, and so no padding between fields; a misaligned pointer would throw. */
    @SuppressWarnings("EnumOrdinal") // The kernels' enums are in the same order, as the conformance kit shows.
    private static MemorySegment pack(Object argument, ToLongFunction<Address> pointers, Arena arena) {
        List<Object> fields = Struct.fieldsOf(argument);
        MemorySegment packed = arena.allocate(JAVA_LONG, fields.size());
        long offset = 0;
        for (Object field : fields) {
            switch (field) {
                case Address address -> packed.set(JAVA_LONG, offset, pointers.applyAsLong(address));
                case Float value -> packed.set(JAVA_FLOAT, offset, value);
                case Enum<?> value -> packed.set(JAVA_INT, offset, value.ordinal());
                default -> packed.set(JAVA_INT, offset, (Integer) field);
            }
            offset += Ptx.bytesOf(field);
        }
        return packed;
    }
}
