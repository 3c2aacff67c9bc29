package dev.tensorgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.ResourceSnapshot;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.MemoryFigure;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.report.DeviceUse;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What reaches the profilers and the report. The double's sensors read what a test sets. */
@Tag(TestDouble.TAG)
@ExtendWith(TestDouble.class)
class MeasuringTest {
    @Test
    void aRowNamesItsDeviceItsUploadAndEachOpsEvents() {
        Result row = Benchmark.of(Pretrained.of(Tiny.folder("bert")))
                .backends("auto")
                .threads(1, 2)
                .sequenceLengths(8)
                .warmup(1)
                .iterations(2)
                .run()
                .results()
                .stream()
                .reduce((_, _) -> {
                    throw new AssertionError("thread counts made two rows of one");
                })
                .orElseThrow();
        assertThat(row.backend()).isEqualTo("cuda");
        assertThat(row.threads()).isNull();
        assertThat(row.compute()).isEqualTo("cuda:0 TEST DOUBLE, not a GPU");
        assertThat(row.load().cudaUploadMs()).isPositive();
        assertThat(row.device().heldBytes())
                .isEqualTo(row.device().peakUsedBytes())
                .isGreaterThan(row.memory().weightsBytes());
        assertThat(row.device().joulesPerSample()).isNull();
        // The double's events are 0.25 ms apart, and a BERT has a norm after its embeddings and two in each layer.
        long layers = row.breakdown().layers().stream()
                .filter(part -> part.name().startsWith("layers."))
                .count();
        assertThat(row.breakdown().roles())
                .anyMatch(part -> part.name().equals("norm") && part.ms() == 0.25 * (1 + 2 * layers));
    }

    /** Two layers keep keys and values of 2 heads of 34 columns, for 15 positions of 2 sequences. */
    @ParameterizedTest
    @CsvSource({
        "fp32, 4, ''",
        "fp16, 2, ', fp16 tensor cores and KV cache'",
        "bf16, 2, ', bf16 tensor cores and KV cache'",
        "int4, 2, ', fp16 tensor cores and KV cache'"
    })
    void aRowSaysHowItsCacheIsKept(String precision, long bytesPerValue, String said) {
        TestDouble.set("skip kernels", 1);
        try (Session session =
                        Pretrained.of(Tiny.folder("qwen3")).open(new Variant("cuda", Precision.of(precision), null));
                Workload<?> workload = session.prepare(Shape.of(2, 10).generating(6))) {
            assertThat(session.compute()).hasValue("cuda:0 TEST DOUBLE, not a GPU" + said);
            assertThat(workload.kvCacheBytes()).hasValue(2 * 2 * 2 * 15 * (2 * 34) * bytesPerValue);
        }
    }

    @Test
    void theContextOutlivesEveryModelAndIsRetainedOnce() {
        for (int load = 0; load < 2; load++) {
            Pretrained.of(Tiny.folder("bert"))
                    .open(new Variant("cuda", null, null))
                    .close();
        }
        assertThat(TestDouble.get("calls cuDevicePrimaryCtxRetain")).isOne();
        assertThat(TestDouble.get("retains 0")).isOne();
        try (Session _ = Pretrained.of(Tiny.folder("bert")).open(new Variant("cuda:1", null, null))) {
            assertThat(new CudaProbe().name()).startsWith("cuda:1 ");
        }
    }

    @Test
    void aWarmCallIsOneFinishedGraphLaunchAndAllocatesNothing() throws Exception {
        try (Session session = Pretrained.of(Tiny.folder("bert")).open(new Variant("cuda", null, null));
                Workload<?> workload = session.prepare(Shape.of(1, 8))) {
            checkWarmCalls(workload);
        }
    }

    private static <I> void checkWarmCalls(Workload<I> workload) throws Exception {
        TestDouble.set("skip kernels", 1);
        I input = workload.input(0, new SplittableRandom(1));
        List<String> unwanted = List.of("cuLaunchKernel", "cublasGemmEx", "cuMemAlloc_v2");
        unwanted.forEach(function -> TestDouble.set("calls " + function, 0));
        workload.call(input, TokenSink.NONE);
        assertThat(TestDouble.get("calls cuGraphLaunch")).isOne();
        assertThat(TestDouble.get("unfinished graphs")).isZero();
        double bytes = 1;
        for (int round = 0; round < 1000 && bytes > 0; round++) {
            bytes = MemoryProfiler.allocatedPerCall(50, () -> workload.call(input, TokenSink.NONE))
                    .onThisThread();
        }
        assertThat(bytes).isZero();
        assertThat(unwanted).allMatch(function -> TestDouble.get("calls " + function) == 0);
    }

    @Test
    void theProfilersSeeAnotherRuntimesUseOfTheGpu() {
        Map.of(
                        "foreign bytes 1",
                        5_000_000_000L,
                        "busy 1",
                        87L,
                        "milliwatts 1",
                        350_500L,
                        "millijoules 1",
                        9_000_000_000L)
                .forEach(TestDouble::set);
        List<DeviceProbe> probes = List.of(CudaProbe.of(1));
        ResourceSnapshot seen = new ResourceSampler(probes).sample();
        assertThat(seen.gpuMemoryUsedBytes()).isEqualTo(5_000_000_000L);
        assertThat(seen.gpuUtilization()).isEqualTo(0.87);
        assertThat(seen.gpuPowerWatts()).isEqualTo(350.5);
        assertThat(seen.gpuEnergyJoules()).isEqualTo(9e6);
        try (MemoryProfiler memory = new MemoryProfiler(Duration.ofHours(1), probes)) {
            assertThat(memory.snapshot("now").get(MemoryFigure.DEVICE_USED)).hasValue(5_000_000_000L);
        }
        assertThat(CudaProbe.of(0).powerWatts()).isEmpty();
        assertThat(TestDouble.get("calls cuDevicePrimaryCtxRetain")).isZero();
    }

    @Test
    void aUsersOwnModelIsSynchronizedAndMeteredAndWarnedOf() {
        Map.of("busy 0", 50L, "milliwatts 0", 200_000L, "millijoules 0", 1L, "throttling 0", 0x40L, "processes", 2L)
                .forEach(TestDouble::set);
        AtomicLong now = new AtomicLong();
        // Each call of 4 samples takes 0.1 s at 200 W.
        Model own = Model.of("own", _ -> 0, _ -> {
            TestDouble.set("millijoules 0", TestDouble.get("millijoules 0") + 20_000);
            return now.addAndGet(100_000_000);
        });
        // As another runtime would have, before its first call.
        TestDouble.set("retains 0", 1);
        Report report = Benchmark.of(own.onDevice(new CudaProbe(TestDouble.install(), 0)))
                .clock(now::get)
                .batchSizes(4)
                .warmup(3)
                .iterations(20)
                .run();
        Result row = report.results().getFirst();
        assertThat(row.device())
                .isEqualTo(new DeviceUse("cuda:0 TEST DOUBLE, not a GPU", null, 0L, 4L << 30, 0.5, 200.0, 5.0));
        assertThat(String.join("\n", row.warnings())).contains("throttled by heat", "another process");
        assertThat(TestDouble.get("calls cuCtxSynchronize")).isGreaterThanOrEqualTo(23);
        assertThat(report.format("details")).contains("joules/sample");
        assertThat(TestDouble.get("calls cuDevicePrimaryCtxRetain"))
                .as("one hold serves every call")
                .isOne();
    }
}
