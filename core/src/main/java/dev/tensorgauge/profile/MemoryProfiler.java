package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Ticker;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Watches a process's memory: labelled snapshots, the peaks between them, and whether it leaks. Thread-safe.
 *
 * <p>A daemon thread samples every 50 ms, and the collector reports the heap at each collection. The RSS peak is exact
 * whenever the kernel's high-water mark moved while the profiler watched. Close it to stop the sampling; it also stops
 * by itself once the profiler can't be reached.
 */
public final class MemoryProfiler implements AutoCloseable {
    private static final int HISTORY = 1000;

    // A training monitor's own bounded buffers take over a megabyte, which they fill in its first thousand steps.
    private static final long LEAST_HEAP_LEAK = 4L << 20;

    // Malloc's own arenas come and go by several megabytes.
    private static final long LEAST_NATIVE_LEAK = 16L << 20;

    private static final String PROCESS = ProcessHandle.current().pid() + "-" + UUID.randomUUID();

    private final MemoryReader reader;
    private final GcWatcher collections;
    private final Ticker sampler;
    private final long began = System.nanoTime();
    private final Deque<MemorySnapshot> history = new ArrayDeque<>();
    private final Map<MemoryFigure, Long> peaks = new EnumMap<>(MemoryFigure.class);
    private Watch watch;
    private @Nullable MemorySummary last;
    private long serial;

    /** What {@link #reset} starts afresh. */
    private record Watch(
            String id,
            MemorySnapshot start,
            @Nullable Long highWaterMark,
            long compileMillis,
            FloorSeries live,
            FloorSeries afterAnyGc,
            FloorSeries offHeap) {}

    /** Heap bytes for each call; null where the JVM doesn't count, as on a virtual thread. */
    public record Allocation(
            @Nullable Double onThisThread, @Nullable Double onAllThreads) {}

    public MemoryProfiler() {
        this(Duration.ofMillis(50), DeviceProbe.installed());
    }

    /** Samples at this interval, and asks these probes what their backends hold. */
    public MemoryProfiler(Duration sampleEvery, List<DeviceProbe> probes) {
        Require.positive(sampleEvery, "the sampling interval");
        reader = new MemoryReader(probes);
        watch = newWatch(reader);
        peaks.putAll(watch.start().figures());
        WeakReference<MemoryProfiler> weak = new WeakReference<>(this);
        collections = new GcWatcher(() -> Optional.ofNullable(weak.get()).ifPresent(MemoryProfiler::takeCollections));
        sampler = Ticker.whileReachable(
                "tensorgauge-memory", sampleEvery, this, MemoryProfiler::sample, collections::close);
    }

    private static Watch newWatch(MemoryReader reader) {
        MemorySnapshot start = new MemorySnapshot("start", System.currentTimeMillis(), reader.all());
        return new Watch(
                UUID.randomUUID().toString(),
                start,
                Host.resident().peak(),
                Jvm.compileMillis(),
                new FloorSeries(),
                new FloorSeries(),
                new FloorSeries());
    }

    /** Reads every figure now, and keeps it among the latest 1,000. */
    public synchronized MemorySnapshot snapshot(String label) {
        MemorySnapshot snapshot = read(Require.named(label, "a snapshot's label"));
        if (history.size() == HISTORY) {
            history.removeFirst();
        }
        history.addLast(snapshot);
        return snapshot;
    }

    /**
     * As {@link #snapshot}, after a full collection. Eight of these, one an epoch say, settle whether the heap leaks.
     */
    public MemorySnapshot snapshotAfterGc(String label) {
        ManagementFactory.getMemoryMXBean().gc();
        return snapshot(label);
    }

    /** The change between the latest snapshots with these labels. */
    public synchronized MemorySnapshot delta(String from, String to) {
        return latest(to).since(latest(from));
    }

    private MemorySnapshot latest(String label) {
        return history.stream()
                .filter(snapshot -> snapshot.label().equals(label))
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new IllegalArgumentException("no snapshot among the latest " + HISTORY
                        + " is labelled '" + label + "'; take one with snapshot(label)"));
    }

    public synchronized List<MemorySnapshot> history() {
        return List.copyOf(history);
    }

    /** The highest since the start, between snapshots too. */
    public Optional<MemorySummary.Peak> peak(MemoryFigure figure) {
        return summary().peak(figure);
    }

    /** Everything so far; after {@link #close}, everything up to then. */
    public synchronized MemorySummary summary() {
        if (last != null) {
            return last;
        }
        MemorySnapshot end = read("end");
        Map<MemoryFigure, MemorySummary.Peak> highest = new EnumMap<>(MemoryFigure.class);
        peaks.forEach((figure, bytes) -> highest.put(figure, new MemorySummary.Peak(bytes, false)));
        highest.keySet().removeIf(figure -> !figure.isLevel());
        Long mark = Host.resident().peak();
        if (mark != null && watch.highWaterMark() != null && mark > watch.highWaterMark()) {
            highest.put(
                    MemoryFigure.RSS,
                    new MemorySummary.Peak(Math.max(mark, peaks.getOrDefault(MemoryFigure.RSS, 0L)), true));
        }
        Leak heap = watch.live().judge(LEAST_HEAP_LEAK, Leak.Verdict.LEAKING);
        if (heap.verdict() == Leak.Verdict.UNKNOWN) {
            heap = watch.afterAnyGc().judge(LEAST_HEAP_LEAK, Leak.Verdict.SUSPECTED);
        }
        return new MemorySummary(List.of(new MemorySummary.Part(
                PROCESS,
                watch.id(),
                serial++,
                watch.start(),
                end,
                history(),
                highest,
                heap,
                watch.offHeap()
                        .judge(
                                LEAST_NATIVE_LEAK + Jvm.mostBytesOfTheJit(Jvm.compileMillis() - watch.compileMillis()),
                                Leak.Verdict.LEAKING))));
    }

    /** Makes so many calls, and tells what each allocated. Warm the code first: the JIT removes allocations. */
    public static <E extends Exception> Allocation allocatedPerCall(int calls, Section.VoidBody<E> body) throws E {
        Require.atLeast(1, calls, "the count of calls");
        long allBefore = Jvm.allocatedBytes();
        long ownBefore = Jvm.allocatedBytesOnThisThread();
        for (int i = 0; i < calls; i++) {
            body.run();
        }
        long ownAfter = Jvm.allocatedBytesOnThisThread();
        Long all = Jvm.rise(allBefore, Jvm.allocatedBytes());
        Long own = Jvm.rise(ownBefore, ownAfter);
        return new Allocation(own == null ? null : (double) own / calls, all == null ? null : (double) all / calls);
    }

    /** Forgets the history, the peaks and the evidence of leaks. */
    public synchronized void reset() {
        collections.skipPast();
        watch = newWatch(reader);
        history.clear();
        peaks.clear();
        peaks.putAll(watch.start().figures());
    }

    private MemorySnapshot read(String label) {
        if (last != null) {
            throw new IllegalStateException("the memory profiler is closed; make a new one");
        }
        collections.catchUp();
        takeCollections();
        Map<MemoryFigure, Long> figures = reader.all();
        note(figures);
        return new MemorySnapshot(label, System.currentTimeMillis(), figures);
    }

    private synchronized void sample() {
        note(reader.levels());
    }

    private void note(Map<MemoryFigure, Long> figures) {
        figures.forEach((figure, value) -> peaks.merge(figure, value, Math::max));
        Long offHeap = figures.get(
                figures.containsKey(MemoryFigure.RSS) ? MemoryFigure.NATIVE_COMMITTED : MemoryFigure.DIRECT_BUFFERS);
        if (offHeap != null) {
            watch.offHeap().add(seconds(), offHeap);
        }
    }

    private synchronized void takeCollections() {
        // The first notification can come before the constructor has ended.
        Optional.ofNullable(collections).ifPresent(watcher -> watcher.take().forEach(this::collected));
    }

    private void collected(GcWatcher.Collection collection) {
        peaks.merge(MemoryFigure.HEAP_USED, collection.usedBefore(), Math::max);
        watch.afterAnyGc().add(seconds(), collection.usedAfter());
        if (collection.full()) {
            watch.live().add(seconds(), collection.usedAfter());
        }
    }

    private double seconds() {
        return (System.nanoTime() - began) / 1e9;
    }

    @Override
    public synchronized void close() {
        last = summary();
        sampler.close();
    }
}
