package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One loaded library, whose calls take longs and throw {@link CudaException} for any status but success. */
@SuppressWarnings("restricted")
final class NativeLibrary {
    private final Api api;
    private final Map<NativeFunction, MethodHandle> handles = new EnumMap<>(NativeFunction.class);
    private final SymbolLookup symbols;

    /** Throws {@link NoSuchElementException} if the library lacks a function. */
    NativeLibrary(Api api, SymbolLookup symbols) {
        this.api = api;
        this.symbols = symbols;
        Stream.of(NativeFunction.values())
                .filter(function -> function.api() == api)
                .forEach(function -> symbols.findOrThrow(function.symbol));
    }

    /** A call with its arguments fixed, which runs without allocating. */
    Runnable prepare(NativeFunction function, long... arguments) {
        MethodHandle handle = handle(function);
        return () -> {
            int status = (int) invoke(handle, arguments);
            if (status != 0) {
                throw new CudaException(function, status, nameOf(status));
            }
        };
    }

    void call(NativeFunction function, long... arguments) {
        prepare(function, arguments).run();
    }

    /** Calls a function whose first argument receives its result. */
    long resultFirst(NativeFunction function, long... rest) {
        return result(address -> call(
                function,
                LongStream.concat(LongStream.of(address), LongStream.of(rest)).toArray()));
    }

    /** Gives a call eight zeroed bytes to write to, and returns them; a 32-bit result fills the low half. */
    static long result(LongConsumer call) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            call.accept(result.address());
            return result.get(JAVA_LONG, 0);
        }
    }

    private String nameOf(int status) {
        long text =
                switch (api) {
                    case DRIVER -> result(address -> invoke(handle(NativeFunction.ERROR_NAME), status, address));
                    case CUBLAS -> invoke(handle(NativeFunction.BLAS_STATUS_NAME), status);
                    case NVML -> invoke(handle(NativeFunction.NVML_ERROR_TEXT), status);
                };
        // A stub answers these with an error code as well, and no pointer is that low.
        return (text >>> 12) == 0
                ? "an unnamed error"
                : MemorySegment.ofAddress(text).reinterpret(Long.MAX_VALUE).getString(0);
    }

    /** Linked on first use, since linking all would add to every load time. */
    private synchronized MethodHandle handle(NativeFunction function) {
        return handles.computeIfAbsent(function, _ -> {
            MethodHandle exact =
                    Linker.nativeLinker().downcallHandle(symbols.findOrThrow(function.symbol), function.descriptor());
            int count = exact.type().parameterCount();
            return MethodHandles.explicitCastArguments(
                            exact, MethodType.methodType(long.class, Collections.nCopies(count, long.class)))
                    .asSpreader(long[].class, count);
        });
    }

    private static long invoke(MethodHandle handle, long... arguments) {
        try {
            return (long) handle.invokeExact(arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError("a downcall threw a checked exception", e);
        }
    }
}
