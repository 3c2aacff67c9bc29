package dev.tensorgauge.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryProfilerTest {
    private static final int MB = 1 << 20;

    private final AtomicLong onDevice = new AtomicLong(5);
    private final MemoryProfiler profiler = new MemoryProfiler(Duration.ofHours(1), List.of(new DeviceProbe() {
        @Override
        public String name() {
            return "card";
        }

        @Override
        public OptionalLong deviceBytes() {
            return OptionalLong.of(onDevice.get());
        }
    }));

    @AfterEach
    void close() {
        profiler.close();
    }

    @Test
    void aDeltaShowsWhatWasAllocated() {
        profiler.snapshotAfterGc("before");
        List<Object> held = List.of(new byte[64 * MB], ByteBuffer.allocateDirect(8 * MB));
        onDevice.set(105);
        profiler.snapshotAfterGc("after");
        MemorySnapshot delta = profiler.delta("before", "after");
        assertThat(held).hasSize(2);
        assertThat(delta.get(MemoryFigure.HEAP_USED).orElseThrow()).isBetween(60L * MB, 70L * MB);
        assertThat(delta.get(MemoryFigure.DIRECT_BUFFERS).orElseThrow()).isBetween(7L * MB, 9L * MB);
        assertThat(delta.get(MemoryFigure.BACKEND_DEVICE)).hasValue(100);
        assertThat(delta.get(MemoryFigure.BACKEND_HOST)).isEmpty();
        assertThat(MemorySnapshot.fromJson(delta.toJson())).isEqualTo(delta);
        assertThatIllegalArgumentException().isThrownBy(() -> profiler.delta("before", "never"));
    }

    @Test
    void aPeakBetweenSnapshotsIsCaughtWithoutAnySample() {
        long before =
                profiler.snapshotAfterGc("before").get(MemoryFigure.HEAP_USED).orElseThrow();
        profiler.reset();
        assertThat(new byte[100 * MB]).hasSize(100 * MB);
        long after =
                profiler.snapshotAfterGc("after").get(MemoryFigure.HEAP_USED).orElseThrow();
        assertThat(after).isLessThan(before + 50L * MB);
        assertThat(profiler.peak(MemoryFigure.HEAP_USED).orElseThrow().bytes()).isGreaterThan(100L * MB);
        assertThat(profiler.history()).extracting(MemorySnapshot::label).containsExactly("after");
    }

    /** The profiler's lock is held, as in a snapshot, so the JVM's notifying thread gets there first and has to wait. */
    @Test
    void aCollectionWhoseNotificationIsUnderWayIsNotMissed() throws InterruptedException {
        profiler.snapshotAfterGc("before");
        profiler.reset();
        assertThat(new byte[100 * MB]).hasSize(100 * MB);
        // Lets word arrive of any collection that the allocation began.
        Thread.sleep(200);
        synchronized (profiler) {
            System.gc();
            while (Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("Notification Thread")
                            && thread.getState() == Thread.State.BLOCKED)) {
                Thread.sleep(1);
            }
            assertThat(profiler.peak(MemoryFigure.HEAP_USED).orElseThrow().bytes())
                    .isGreaterThan(100L * MB);
        }
    }

    /** At 200 KB an epoch, the heap grows about as it does while a training monitor's bounded buffers fill. */
    @ParameterizedTest
    @CsvSource({"0, STABLE", "200, STABLE", "1024, LEAKING", "2048, LEAKING"})
    void theHeapsVerdictFollowsWhatIsKept(int keptKb, Leak.Verdict expected) {
        assertThat(profiler.summary().heapLeak().verdict()).isEqualTo(Leak.Verdict.UNKNOWN);
        List<byte[]> kept = new ArrayList<>();
        for (int epoch = 0; epoch < 12; epoch++) {
            kept.add(new byte[keptKb * 1024]);
            profiler.snapshotAfterGc("epoch");
        }
        assertThat(profiler.summary().heapLeak().verdict()).isEqualTo(expected);
        assertThat(kept).hasSize(12);
    }

    @Test
    void nativeGrowthIsALeak() throws InterruptedException {
        // Another test may have left the heap giving pages back.
        Thread.sleep(1000);
        profiler.snapshot("settled");
        Thread.sleep(1000);
        profiler.reset();
        List<ByteBuffer> kept = new ArrayList<>();
        for (int epoch = 0; epoch < 12; epoch++) {
            kept.add(ByteBuffer.allocateDirect(16 * MB));
            profiler.snapshot("epoch");
        }
        assertThat(profiler.summary().nativeLeak().verdict()).isEqualTo(Leak.Verdict.LEAKING);
        assertThat(kept).hasSize(12);
        // Direct buffers are freed some time after a collection, which must not fall into another test.
        kept.clear();
        while (profiler.snapshotAfterGc("freeing")
                        .get(MemoryFigure.DIRECT_BUFFERS)
                        .orElseThrow()
                >= 16 * MB) {
            Thread.onSpinWait();
        }
    }

    @Test
    void theSlopeSurvivesASawtoothAndAWeekOfReadings() {
        FloorSeries leaking = new FloorSeries();
        FloorSeries filledOnce = new FloorSeries();
        for (int second = 0; second < 604_800; second++) {
            long sawtooth = second % 50 * 10L * MB;
            leaking.add(second, 100L * second + sawtooth);
            filledOnce.add(second, Math.min(second, 50_000) * 10_000L + sawtooth);
        }
        assertThat(leaking.judge(MB, Leak.Verdict.LEAKING).verdict()).isEqualTo(Leak.Verdict.LEAKING);
        assertThat(leaking.judge(MB, Leak.Verdict.LEAKING).bytesPerSecond()).isCloseTo(100, withinPercentage(1));
        assertThat(filledOnce.judge(MB, Leak.Verdict.LEAKING).verdict()).isEqualTo(Leak.Verdict.STABLE);
    }

    @Test
    void mergingCountsOneProcessesCollectionsOnce() {
        try (MemoryProfiler other = new MemoryProfiler()) {
            System.gc();
            MemorySummary theirs = MemorySummary.fromJson(other.summary().toJson());
            MemorySummary ours = profiler.summary();
            assertThat(ours.gcCount()).isPositive();
            assertThat(ours.merge(theirs).gcCount()).isEqualTo(ours.gcCount());
            MemorySummary elsewhere = MemorySummary.fromJson(
                    theirs.toJson().replace(theirs.parts().get(0).process(), "another"));
            assertThat(ours.merge(elsewhere)).isEqualTo(elsewhere.merge(ours));
            assertThat(ours.merge(elsewhere).gcCount()).isEqualTo(ours.gcCount() + theirs.gcCount());
        }
    }

    @Test
    void allocationPerCall() {
        AtomicReference<byte[]> escaped = new AtomicReference<>();
        assertThat(MemoryProfiler.allocatedPerCall(1000, () -> escaped.set(new byte[10_000]))
                        .onThisThread())
                .isCloseTo(10_016, withinPercentage(1));
    }
}
