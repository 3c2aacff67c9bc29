package dev.tensorgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failures that the double injects. After each test, the extension checks that nothing was left behind. */
@Tag(TestDouble.TAG)
@ExtendWith(TestDouble.class)
class FaultsTest {
    private static final Pretrained GPT2 = Pretrained.of(Tiny.folder("gpt2"));
    private static final Variant CUDA = new Variant("cuda", Precision.FP16, null);

    @ParameterizedTest
    @CsvSource({
        "devices, 0, CUDA_ERROR_NO_DEVICE, CUDA_VISIBLE_DEVICES",
        "driver version, 11080, only CUDA 11.8, driver 525",
        "capability, 70, sm_70, Turing"
    })
    void anUnfitMachineIsNamed(String setting, long value, String cause, String remedy) {
        TestDouble.set(setting, value);
        assertThat(TestDouble.install().whyUnusable(0).orElseThrow()).contains(cause, remedy);
    }

    @Test
    void withoutCublasTheProbeStillWorks(@TempDir Path folder) throws IOException {
        Files.createSymbolicLink(
                folder.resolve("libcuda.so.1"), TestDouble.folder().resolve("libcuda.so.1"));
        Installation bare = new Installation(new LibrarySearch(List.of(folder)));
        assertThat(bare.whyUnusable(0).orElseThrow()).contains("no cuBLAS 12 was found", LibrarySearch.PATH_VARIABLE);
        CudaProbe probe = new CudaProbe(bare, 0);
        assertThat(probe.deviceCapacityBytes()).hasValue(4L << 30);
        assertThat(probe.utilization()).isEmpty();
        assertThat(String.join("\n", probe.warnings())).contains("NVML can't be used", "no call was waited for");
    }

    @Test
    void aNumberPicksTheDevice() {
        try (Session session = GPT2.open(CUDA.withBackend("cuda:1"))) {
            session.infer(new int[] {1, 2});
            assertThat(session.compute().orElseThrow()).startsWith("cuda:1 ");
            assertThat(TestDouble.get("bytes 0")).isZero();
            assertThat(new CudaProbe().deviceBytes()).hasValue(TestDouble.get("bytes 1"));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GPT2.open(CUDA.withBackend("cuda:2")))
                .withMessageContaining("no GPU 2 among the 2");
    }

    private static void loadRunProfileAndClose() throws Exception {
        try (Session session = GPT2.open(CUDA);
                Workload<?> workload = session.prepare(Shape.of(1, 6).generating(2))) {
            profile(workload);
        }
    }

    private static <I> void profile(Workload<I> workload) throws Exception {
        I input = workload.input(0, new SplittableRandom(1));
        workload.call(input, TokenSink.NONE);
        workload.profile(input);
    }

    /** Every call that takes or uses something; a release that fails would leak by definition. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.MATCH_NONE,
            names =
                    "NVML_.*|DEVICE.*|INIT|DRIVER_VERSION|.*_NAME|CONTEXT_(STATE|SYNCHRONIZE|PUSH|POP|RETAIN)|BLAS_GEMM_BATCH|FREE.*|.*_DESTROY|.*_UNLOAD")
    void anyCallMayFailAndIsNamedAndLeavesNothing(NativeFunction function) throws Exception {
        loadRunProfileAndClose();
        long calls = TestDouble.get("calls " + function.symbol);
        assertThat(calls).isPositive();
        for (long call : new TreeSet<>(List.of(1L, calls / 3 + 1, 2 * calls / 3 + 1, calls))) {
            TestDouble.fail(function.symbol, call, function.api() == Api.CUBLAS ? 14 : 999);
            assertThatThrownBy(FaultsTest::loadRunProfileAndClose)
                    .hasMessageContaining(function.symbol + " failed with")
                    .hasMessageMatching(".*(CUDA_ERROR_UNKNOWN|CUBLAS_STATUS_INTERNAL_ERROR).*");
            assertThat(TestDouble.get("live")).as("after call " + call).isZero();
        }
    }

    @Test
    void aContextThatCannotBeHadIsNamedAndAskedForAgain() {
        TestDouble.fail("cuDevicePrimaryCtxRetain", 1, 2);
        assertThatThrownBy(() -> GPT2.open(CUDA)).hasMessageContainingAll("cuDevicePrimaryCtxRetain", "out of memory");
        GPT2.open(CUDA).close();
    }

    /** At node 0 one of our launches meets the voided capture, and at node 4 cuBLAS does. */
    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    void aCaptureThatAnotherLibraryVoidsIsMadeAgain(int node) {
        int[] ids = Tiny.expected("gpt2", "/ids/1", int[].class);
        TestDouble.set("void captures", 3);
        TestDouble.set("void after", node);
        try (Session session = GPT2.open(CUDA.withPrecision(Precision.FP32))) {
            assertThat(Tiny.relativeError(session.infer(ids)[0], Tiny.expected("gpt2", "/outputs/1", double[].class)))
                    .isLessThan(2e-5);
        }
        assertThat(TestDouble.get("calls cuStreamBeginCapture_v2")).isEqualTo(4);
    }

    @Test
    void capturesThatAreAlwaysVoidedEndInAdvice() {
        TestDouble.set("void captures", 1000);
        try (Session session = GPT2.open(CUDA)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> session.infer(new int[] {1}))
                    .withMessageContainingAll("CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "another library");
        }
    }

    /** In int4, the decoded weights and cuBLAS's workspace are far more than the tensors. */
    @Test
    void theMemoryCheckCountsEveryByteThatAPlanTakes() {
        TestDouble.set("skip kernels", 1);
        Shape shape = Shape.of(2, 40).generating(3);
        try (Session session = GPT2.open(CUDA.withPrecision(Precision.INT4))) {
            long needed;
            try (Workload<?> _ = session.prepare(shape)) {
                needed = TestDouble.get("bytes 0");
            }
            TestDouble.set("capacity", needed - 1);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> session.prepare(shape))
                    .withMessageContaining("would take");
            TestDouble.set("capacity", needed);
            session.prepare(shape).close();
        }
    }

    @Test
    void aStickyErrorAsksForANewProcess() {
        try (Session session = GPT2.open(CUDA)) {
            TestDouble.fail("cuGraphLaunch", 1, 700);
            assertThatIllegalStateException()
                    .isThrownBy(() -> session.infer(new int[] {1}))
                    .withMessageContainingAll("cuGraphLaunch", "CUDA_ERROR_ILLEGAL_ADDRESS", "start another");
        }
    }

    @Test
    void outOfMemoryFailsOneShapeAndTheSweepGoesOn() {
        TestDouble.set("capacity", 40 << 20);
        Report report = Benchmark.of(GPT2)
                .backends("cuda")
                .batchSizes(9000, 1)
                .sequenceLengths(4)
                .warmup(0)
                .iterations(1)
                .run();
        assertThat(report.results()).extracting(Result::status).containsExactly(Status.FAILED, Status.OK);
        assertThat(report.results().getFirst().reason()).contains("would take", "free", "smaller shape");
    }

    @Test
    void aCardWithoutBf16TensorCoresSaysSoAndIsStillRight() {
        TestDouble.set("capability", 75);
        Installation turing = TestDouble.install();
        Weight weight = new Weight("w", Weight.Kind.MATRIX, Role.FFN, 1, 1);
        try (Backend backend = new CudaProvider(() -> turing, 0, Tuning.USUAL).open(1);
                Arena arena = Arena.ofConfined()) {
            backend.hold(
                    weight, Quantizer.encode(weight, Encoding.BF16, (_, row) -> row[0] = 2, arena), LoadProfile.off());
            GraphBuilder graph = new GraphBuilder();
            Tensor x = graph.input(5, 1);
            Tensor y = graph.output(graph.append(new Op.Linear(x, weight, null, Activation.NONE, null)));
            Stage stage = graph.endStage("only");
            Plan plan = backend.compile(graph.build());
            float[] values = {1.001f, 2, 3, 4, 5};
            plan.write(x, values);
            plan.run(stage);
            plan.read(y, values);
            assertThat(values).containsExactly(2.002f, 4, 6, 8, 10);
            assertThat(backend.warnings()).singleElement().asString().contains("no bf16 tensor cores");
        }
    }

    @Test
    void aTrainingOpIsRefusedBeforeAnyRun() {
        GraphBuilder graph = new GraphBuilder();
        graph.matMul(graph.input(2, 2), graph.input(2, 2));
        graph.endStage("only");
        try (Backend backend = new CudaProvider().open(1)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> backend.compile(graph.build()))
                    .withMessageContainingAll("MatMul", "use the cpu backend");
        }
    }
}
