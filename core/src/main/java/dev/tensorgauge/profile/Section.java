package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Distribution;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A named part of a loop, from {@link LatencyProfiler#section}. Thread-safe; once warm, timing allocates nothing. */
public final class Section {
    /** Code to time. */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object, E extends Exception> {
        T call() throws E;
    }

    /** Code to time that returns nothing. */
    @FunctionalInterface
    public interface VoidBody<E extends Exception> {
        void run() throws E;
    }

    /** Everywhere that it stands in the tree. */
    final List<SectionNode> places = new CopyOnWriteArrayList<>();

    /**
     * The first of those, which for most sections is the only one. A thread that doesn't see it yet just looks it up.
     */
    @Nullable
    SectionNode firstPlace;

    /** Guards the tallies of this section and of its places. */
    final Object lock = new Object();

    final Tally<Distribution> durations = new Tally<>(Distribution::new, Distribution::add);
    private final Tally<Mishaps> mishaps = new Tally<>(Mishaps::new, Mishaps::add);
    final LatencyProfiler profiler;
    private final String label;

    Section(LatencyProfiler profiler, String label) {
        this.profiler = profiler;
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** Opens a span, for try-with-resources. */
    public Span time() {
        OpenSpans.Frame frame = open();
        return new OpenSpans.Handle(frame, frame == null ? 0 : frame.use);
    }

    private OpenSpans.@Nullable Frame open() {
        return profiler.enabled ? profiler.spans().open(profiler, this, false) : null;
    }

    /** Times a call. One that throws is timed too, and counts as a failure. */
    public <T extends @Nullable Object, E extends Exception> T time(Body<T, E> body) throws E {
        OpenSpans.Frame frame = open();
        long use = frame == null ? 0 : frame.use;
        try {
            return body.call();
        } catch (Throwable e) {
            countFailure();
            throw e;
        } finally {
            OpenSpans.close(frame, use);
        }
    }

    public <E extends Exception> void time(VoidBody<E> body) throws E {
        OpenSpans.Frame frame = open();
        long use = frame == null ? 0 : frame.use;
        try {
            body.run();
        } catch (Throwable e) {
            countFailure();
            throw e;
        } finally {
            OpenSpans.close(frame, use);
        }
    }

    /** Counts a call as failed, where it was timed by a span or recorded, or failed without throwing. */
    public void countFailure() {
        if (profiler.enabled) {
            synchronized (lock) {
                mishaps.current().failures++;
            }
        }
    }

    /** Records a duration that was timed elsewhere, such as across threads, at the top level of the tree. */
    public void record(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("duration is " + duration + "; use 0 or more");
        }
        if (profiler.enabled) {
            long nanos = TimeUnit.NANOSECONDS.convert(duration);
            profiler.node(null, this).record(nanos, nanos, profiler.spans());
        }
    }

    /** Its durations since the start, over all threads; empty if it has none. */
    public Optional<LatencyStats> stats() {
        places.forEach(SectionNode::drain);
        synchronized (lock) {
            return Optional.ofNullable(LatencyStats.of(durations.read(Tally.Reading.TOTAL)));
        }
    }

    void endedWithoutStart() {
        synchronized (lock) {
            mishaps.current().unmatchedEnds++;
        }
    }

    void startedWithoutEnd() {
        synchronized (lock) {
            mishaps.current().abandonedStarts++;
        }
    }

    /** Adds its part of a snapshot, under one lock so that its stats and its places in the tree agree. */
    void read(
            Tally.Reading reading,
            Map<String, LatencyStats> stats,
            Map<String, Long> unmatched,
            Map<String, Long> abandoned,
            Map<String, Long> failures,
            List<LatencySnapshot.Node> tree) {
        places.forEach(SectionNode::drain);
        synchronized (lock) {
            Optional.ofNullable(LatencyStats.of(durations.read(reading))).ifPresent(each -> stats.put(label, each));
            places.forEach(place -> place.read(reading).ifPresent(tree::add));
            Mishaps counts = mishaps.read(reading);
            if (counts.unmatchedEnds > 0) {
                unmatched.put(label, counts.unmatchedEnds);
            }
            if (counts.failures > 0) {
                failures.put(label, counts.failures);
            }
            if (counts.abandonedStarts > 0) {
                abandoned.put(label, counts.abandonedStarts);
            }
        }
    }

    private static final class Mishaps {
        long unmatchedEnds;
        long abandonedStarts;
        long failures;

        void add(Mishaps other) {
            unmatchedEnds += other.unmatchedEnds;
            abandonedStarts += other.abandonedStarts;
            failures += other.failures;
        }
    }
}
