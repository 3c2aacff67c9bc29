package dev.tensorgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.ResourceSnapshot;
import dev.tensorgauge.report.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no CUDA at all, and so runs in every build. */
class NoDriverTest {
    @TempDir
    Path folder;

    @Test
    void askingForCudaGivesTheCauseTheRemedyAndWhatWasSearched() throws IOException {
        Path broken = Files.createDirectory(folder.resolve("broken"));
        String name = Api.DRIVER.fileNames(File.separatorChar == '\\', 0).getFirst();
        Files.createFile(broken.resolve(name));
        Installation none = new Installation(new LibrarySearch(List.of(folder, broken)));
        CudaProvider provider = new CudaProvider(() -> none, 0, Tuning.USUAL);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> provider.open(1))
                .withMessageContainingAll("no usable NVIDIA driver", "install NVIDIA driver 525");
        assertThat(provider.diagnose())
                .containsExactly(
                        "searched " + folder.resolve(name) + ": not found",
                        "searched " + broken.resolve(name) + ": present, but can't be loaded");
        ResourceSnapshot resources = new ResourceSampler(List.of(new CudaProbe(none, none.gpus()))).sample();
        assertThat(resources.gpuMemoryUsedBytes()).isNull();
        assertThat(resources.gpuPowerWatts()).isNull();
    }

    @Test
    void theSearchCoversTheUsersFoldersAToolkitCondaAndPip() throws IOException {
        assumeTrue(File.separatorChar == '/');
        Files.createDirectories(folder.resolve("lib/python3.12"));
        LibrarySearch search = LibrarySearch.of(Map.of(
                LibrarySearch.PATH_VARIABLE, "/mine", "CUDA_HOME", "/toolkit", "VIRTUAL_ENV", folder.toString()));
        assumeTrue(search.find(Api.CUBLAS, 13).isEmpty(), "this machine has cuBLAS");
        assertThat(String.join("\n", search.tried()))
                .containsSubsequence(
                        "/mine/libcublas.so.13",
                        "/mine/libcublas.so.12",
                        "system's library path",
                        "/toolkit/lib64/libcublas.so.13",
                        "python3.12/site-packages/nvidia/cu13/lib/libcublas.so.13",
                        "python3.12/site-packages/nvidia/cublas/lib/libcublas.so.12");
    }

    @Test
    void aLaunchsArgumentsMustBeThoseOfThePtx() {
        Address at = Address.NULL;
        Struct.Output out = Struct.Output.of(at, Encoding.FP32);
        Struct.Input x = new Struct.Input(at, at, 1);
        Ptx.check("normalize", List.of(out, at, x, at, at, at, 1, 1, 1e-5f));
        assertThatIllegalStateException()
                .isThrownBy(() -> Ptx.check("normalize", List.of(out, at, x, at, at, at, 1, 1, 1e-5)))
                .withMessageContaining("Double");
        Struct.Layer longer = new Struct.Layer(at, at, 1, 1, 1, Activation.NONE, false);
        assertThatIllegalStateException()
                .isThrownBy(() -> Ptx.check("normalize", List.of(out, at, longer, at, at, at, 1, 1, 1e-5f)))
                .withMessageContaining("b8[40]");
        assertThatIllegalStateException().isThrownBy(() -> Ptx.check("arg_max", List.of(at, 1, 1)));
        assertThatIllegalStateException().isThrownBy(() -> Ptx.check("arg_max", List.of(at, at)));
    }

    @Test
    void autoTakesTheCpuAndSaysWhy() {
        assumeTrue(new CudaProvider().whyUnavailable().isPresent(), "CUDA works here");
        Result row = Benchmark.of(Pretrained.of(Tiny.folder("bert")))
                .backends("auto")
                .sequenceLengths(4)
                .warmup(0)
                .iterations(1)
                .run()
                .results()
                .getFirst();
        assertThat(row.backend()).isEqualTo("cpu");
        assertThat(row.warnings())
                .anyMatch(warning -> warning.startsWith("auto took the CPU, since cuda can't run here: "));
    }
}
