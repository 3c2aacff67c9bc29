package dev.tensorgauge.cuda;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables of functions and constants, against NVIDIA's own headers and stub libraries. */
@Tag(TestDouble.TAG)
class BindingsTest {
    private static final String PRELUDE = """
            #include <cstddef>
            #include <string_view>
            #include <type_traits>
            #include <cuda.h>
            #include <cublas_v2.h>
            #include <nvml.h>
            #define TEXT(name) #name
            #define EXPANDED(name) TEXT(name)
            template <class T> constexpr char kind =
                std::is_pointer_v<T> ? 'p' : !std::is_integral_v<T> && !std::is_enum_v<T> ? '?' : sizeof(T) == 4 ? 'i' : sizeof(T) == 8 ? 'l' : '?';
            template <class R, class... A> constexpr char letters[] = {kind<R>, '(', kind<A>..., ')', 0};
            template <class R, class... A> constexpr std::string_view signature(R (*)(A...)) { return letters<R, A...>; }
            """ + gemmSignature(17) + gemmSignature(21);

    @TempDir
    Path folder;

    /** C++ sees an inline overload beside each exported GEMM, which alone takes a cublasComputeType_t. */
    private static String gemmSignature(int parametersBefore) {
        String names =
                IntStream.range(0, parametersBefore).mapToObj(i -> "A" + i).collect(joining(", "));
        return """
                template <class R, %2$s, class Z>
                constexpr std::string_view gemmSignature(R (*)(%1$s, cublasComputeType_t, Z)) {
                  return letters<R, %1$s, cublasComputeType_t, Z>;
                }
                """.formatted(names, names.replace("A", "class A"));
    }

    /** A symbol that a macro renames is an old version, with other types. */
    private static String binding(String symbol, String signature) {
        String current = symbol.equals("cuEventElapsedTime")
                ? ""
                : "static_assert(std::string_view(EXPANDED(%1$s)) == \"%1$s\");\n".formatted(symbol);
        return current
                + "static_assert(%s(&%s) == \"%s\");\n"
                        .formatted(symbol.startsWith("cublasGemm") ? "gemmSignature" : "signature", symbol, signature);
    }

    private Optional<String> compile(int version, String assertions) throws Exception {
        return Tools.complaint(
                "g++",
                "-std=c++17",
                "-fsyntax-only",
                "-w",
                "-I" + Tools.inKit("cuda" + version, "include"),
                "-I" + Tools.inKit("nvml" + version, "include"),
                Files.writeString(folder.resolve("bindings.cpp"), PRELUDE + assertions)
                        .toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void signaturesConstantsAndStructsAgreeWithTheHeaders(int version) throws Exception {
        String functions = Stream.of(NativeFunction.values())
                .map(function -> binding(function.symbol, function.signature))
                .collect(joining());
        String constants = Stream.of(Constant.values())
                .map(constant ->
                        "static_assert((long long) (%s) == %d);\n".formatted(constant.expression, constant.value))
                .collect(joining());
        assertThat(compile(version, functions + constants)).isEmpty();
    }

    @Test
    void anOldSymbolOrAWrongWidthWouldBeCaught() throws Exception {
        assertThat(compile(12, binding("cuMemAlloc", "i(pl)") + binding("cuMemFree_v2", "i(i)"))
                        .orElseThrow())
                .contains("static assertion failed", "EXPANDED(cuMemAlloc)", "signature(&cuMemFree_v2)");
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void theStubsExportEverySymbol(int version) throws Exception {
        for (NativeFunction function : NativeFunction.values()) {
            Path stub =
                    switch (function.api()) {
                        case DRIVER -> Tools.inKit("cuda" + version, "lib/stubs/libcuda.so");
                        case CUBLAS -> Tools.inKit("cuda" + version, "lib/stubs/libcublas.so");
                        case NVML -> Tools.inKit("nvml" + version, "lib/stubs/libnvidia-ml.so");
                    };
            assertThat(Tools.complaint(
                            "sh",
                            "-c",
                            "nm -D --defined-only \"$0\" | grep -qE \" $1(@|$)\"",
                            stub.toString(),
                            function.symbol))
                    .as(function.symbol)
                    .isEmpty();
        }
    }

    @Test
    void nvidiasStubIsNamedForWhatItIs() throws Exception {
        Files.copy(Tools.inKit("cuda12", "lib/stubs/libcuda.so"), folder.resolve("libcuda.so.1"));
        assertThat(new Installation(new LibrarySearch(List.of(folder)))
                        .whyUnusable(0)
                        .orElseThrow())
                .contains("cuInit", "(34)", "a toolkit's stub");
    }
}
