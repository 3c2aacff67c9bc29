package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The tests' hand on the stand-in driver of src/test/native. As an extension, it fails a test that leaked or broke a rule. */
@SuppressWarnings("restricted")
final class TestDouble implements BeforeEachCallback, AfterEachCallback {
    static final String TAG = "cuda";

    private static final class Loaded {
        static final Path FOLDER = Path.of(System.getenv(LibrarySearch.PATH_VARIABLE));
        static final SymbolLookup SYMBOLS = SymbolLookup.libraryLookup(FOLDER.resolve("libcuda.so.1"), Arena.global());
    }

    static Path folder() {
        return Loaded.FOLDER;
    }

    static boolean isInUse() {
        return Installation.current().gpus().stream().anyMatch(gpu -> gpu.name().startsWith("TEST DOUBLE"));
    }

    /** The double as a machine that has not been looked at yet. */
    static Installation install() {
        return new Installation(new LibrarySearch(List.of(folder())));
    }

    private static long call(String function, String text, long number) {
        try (Arena arena = Arena.ofConfined()) {
            return (long) Linker.nativeLinker()
                    .downcallHandle(
                            Loaded.SYMBOLS.findOrThrow(function), FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG))
                    .invokeExact(arena.allocateFrom(text), number);
        } catch (Throwable e) {
            throw new LinkageError(function, e);
        }
    }

    static void set(String name, long value) {
        call("doubleSet", name, value);
    }

    static long get(String name) {
        return call("doubleGet", name, 0);
    }

    /** Makes one call of a function fail: the next, for 1. */
    static void fail(String function, long call, int status) {
        set("fail at " + function, get("calls " + function) + call);
        set("fail with " + function, status);
    }

    static void useKernels(Path library) {
        call("doubleUseKernels", library.toString(), 0);
    }

    static String violations() {
        return MemorySegment.ofAddress(call("doubleViolations", "", 0))
                .reinterpret(1 << 16)
                .getString(0);
    }

    static void reset() {
        call("doubleReset", "", 0);
        // The installation that all tests share has initialized both already.
        set("calls cuInit", 1);
        set("calls nvmlInit_v2", 1);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        if (isInUse() && !PlantedBugsTest.planting) {
            reset();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (isInUse()) {
            assertThat(violations()).isEmpty();
            assertThat(get("live")).as("allocations, handles and contexts left").isZero();
        }
    }
}
