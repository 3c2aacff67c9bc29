package dev.tensorgauge.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The C kernels of this platform, or why there are none. The JVM may warn when they are loaded, so that waits for w8a8,
 * for doctor, or for a {@link RowKernelChoice} that knows native access to be enabled.
 */
sealed interface NativeLibrary {
    String ENABLE_NATIVE_ACCESS =
            "add --enable-native-access=ALL-UNNAMED, or --enable-native-access=dev.tensorgauge.cpu on the module path";

    NativeLibrary CURRENT = load(System.getProperty("os.name") + " " + System.getProperty("os.arch"));

    /** With the integer instruction sets that both the library and the processor have, the fastest first; never none */
    record Loaded(SymbolLookup functions, List<String> instructionSets) implements NativeLibrary {
        boolean processorHas(String instructionSet) {
            return functions
                    .find("has_" + instructionSet)
                    .map(NativeLibrary::ask)
                    .orElse(false);
        }
    }

    /** With the cause, and the cure. */
    record Missing(String why) implements NativeLibrary {}

    static NativeLibrary load(String platform) {
        return switch (platform) {
            case "Linux amd64" -> load("linux-amd64.so", List.of("avx512_vnni", "avx_vnni", "avx2"));
            case "Linux aarch64" -> load("linux-aarch64.so", List.of("neon_dot"));
            default ->
                new Missing("the native kernels are for Linux on x86-64 and Arm, and this is " + platform
                        + "; use int8 here");
        };
    }

    private static NativeLibrary load(String file, List<String> instructionSets) {
        try {
            SymbolLookup functions = open(file);
            List<String> usable = instructionSets.stream()
                    .filter(name -> ask(functions.findOrThrow("has_" + name)))
                    .toList();
            return usable.isEmpty()
                    ? new Missing("the processor has no " + instructionSets.getLast() + "; use int8 here")
                    : new Loaded(functions, usable);
        } catch (IllegalCallerException e) {
            return new Missing("this JVM denies native access; " + ENABLE_NATIVE_ACCESS);
        } catch (IOException | IllegalArgumentException e) {
            return new Missing("the native library can't be loaded (" + e
                    + "); set -Djava.io.tmpdir to a writable folder that is not mounted noexec");
        }
    }

    /** The system loads libraries from files only, so a copy is made, and removed once it is mapped. */
    @SuppressWarnings("restricted")
    private static SymbolLookup open(String file) throws IOException {
        Path copy = Files.createTempFile("tensorgauge-", file);
        try (InputStream bytes = NativeLibrary.class.getResourceAsStream(file)) {
            if (bytes == null) {
                throw new IOException(file + " is not in the jar");
            }
            Files.write(copy, bytes.readAllBytes());
            return SymbolLookup.libraryLookup(copy, Arena.global());
        } finally {
            Files.delete(copy);
        }
    }

    @SuppressWarnings("restricted")
    private static boolean ask(MemorySegment question) {
        try {
            return (int) Linker.nativeLinker()
                            .downcallHandle(FunctionDescriptor.of(JAVA_INT))
                            .invokeExact(question)
                    != 0;
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** For a function of heap arrays. A collection waits for such a call to end, so a call is no more than a panel. */
    @SuppressWarnings("restricted")
    static MethodHandle callOnHeap(MemoryLayout... parameters) {
        return Linker.nativeLinker()
                .downcallHandle(FunctionDescriptor.ofVoid(parameters), Linker.Option.critical(true));
    }

    static IllegalStateException failed(Throwable cause) {
        return new IllegalStateException("a call to a native kernel failed", cause);
    }
}
