package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times named sections of a loop that may run for weeks.
 *
 * <pre>{@code
 * LatencyProfiler profiler = new LatencyProfiler();
 * Section forward = profiler.section("forward");
 * var loss = forward.time(() -> net.forward(batch));
 * profiler.stats("forward").orElseThrow().p99();
 * }</pre>
 *
 * <p>Any number of threads may time and read at once. Each thread keeps a small stack of its open spans, which gives
 * the tree. A finished span goes into one of a few short buffers that belong to its place in the tree, not to a thread,
 * so memory doesn't grow with threads and nothing is lost when one ends. A full buffer, or a reader, empties them into
 * the label's one histogram.
 */
public final class LatencyProfiler {
    /** The label that takes the durations of all labels past the limit. */
    public static final String OVERFLOW_LABEL = "(other)";

    private static final int MOST_NODES = 2048;
    private static final int DEEPEST_NODE = 64;

    final boolean enabled;
    final SpanListener listener;
    private final NanoClock clock;
    private final @Nullable Runnable synchronizer;
    private final int maxLabels;
    private final Map<String, Section> sections = new ConcurrentHashMap<>();
    private final Section overflow = new Section(this, OVERFLOW_LABEL);
    private final SectionNode root = new SectionNode(null, overflow);
    private final AtomicInteger nodes = new AtomicInteger();

    @SuppressWarnings("ThreadLocalUsage") // Each profiler has a tree of its own.
    private final ThreadLocal<OpenSpans> openSpans = ThreadLocal.withInitial(OpenSpans::create);

    public LatencyProfiler() {
        this(new Builder());
    }

    private LatencyProfiler(Builder builder) {
        enabled = builder.enabled;
        clock = builder.clock;
        synchronizer = builder.synchronizer;
        listener = builder.listener;
        maxLabels = builder.maxLabels;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** A profiler that reads no clock and records nothing. */
    public static LatencyProfiler disabled() {
        return builder().enabled(false).build();
    }

    /** The section with this label. Keep it, and timing skips even the look-up. */
    public Section section(String label) {
        if (!enabled) {
            return overflow;
        }
        Section section = sections.get(label);
        return section != null ? section : addSection(Require.named(label, "a section's label"));
    }

    private synchronized Section addSection(String label) {
        boolean hasRoom = sections.size() < maxLabels || sections.containsKey(label);
        return hasRoom && !label.equals(OVERFLOW_LABEL)
                ? sections.computeIfAbsent(label, name -> new Section(this, name))
                : overflow;
    }

    /** Opens a span, for try-with-resources. */
    public Span time(String label) {
        return section(label).time();
    }

    public <T extends @Nullable Object, E extends Exception> T time(String label, Section.Body<T, E> body) throws E {
        return section(label).time(body);
    }

    public <E extends Exception> void time(String label, Section.VoidBody<E> body) throws E {
        section(label).time(body);
    }

    /** Opens a span that {@link #end} closes, on the same thread. */
    public void start(String label) {
        if (enabled) {
            spans().open(this, section(label), true);
        }
    }

    /**
     * Closes this thread's latest span that {@link #start} opened with this label, and returns its duration. If there
     * is none, the result is empty, and the snapshot counts an unmatched end.
     */
    public Optional<Duration> end(String label) {
        if (!enabled) {
            return Optional.empty();
        }
        long nanos = spans().end(section(label), now());
        return nanos < 0 ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
    }

    /** One label's durations since the start, over all threads; empty if it has none. */
    public Optional<LatencyStats> stats(String label) {
        Section section = label.equals(OVERFLOW_LABEL) ? overflow : sections.get(label);
        return section == null ? Optional.empty() : section.stats();
    }

    /** Every label's durations since the start. */
    public Map<String, LatencyStats> stats() {
        return snapshot().sections();
    }

    /** Everything since the start, or the last {@link #reset}. */
    public LatencySnapshot snapshot() {
        return take(Tally.Reading.TOTAL);
    }

    /** Everything since this was last called. It doesn't disturb {@link #snapshot}. */
    public LatencySnapshot intervalSnapshot() {
        return take(Tally.Reading.INTERVAL);
    }

    /** Forgets all durations. Sections that were kept go on working. */
    public void reset() {
        take(Tally.Reading.RESET);
    }

    private LatencySnapshot take(Tally.Reading reading) {
        Map<String, LatencyStats> stats = new HashMap<>();
        Map<String, Long> unmatched = new HashMap<>();
        Map<String, Long> abandoned = new HashMap<>();
        Map<String, Long> failures = new HashMap<>();
        List<LatencySnapshot.Node> tree = new ArrayList<>();
        Stream.concat(sections.values().stream(), Stream.of(overflow))
                .forEach(section -> section.read(reading, stats, unmatched, abandoned, failures, tree));
        return new LatencySnapshot(stats, tree, unmatched, abandoned, failures);
    }

    long now() {
        if (synchronizer != null) {
            synchronizer.run();
        }
        return clock.nanoTime();
    }

    OpenSpans spans() {
        return openSpans.get();
    }

    /** A section's place under a parent. Once the tree is at its limit, new places go to the top level instead. */
    SectionNode node(@Nullable SectionNode parent, Section section) {
        SectionNode first = section.firstPlace;
        if (first != null && first.parent == (parent == null ? root : parent)) {
            return first;
        }
        SectionNode known = (parent == null ? root : parent).child(section);
        return known != null
                ? known
                : parent == null || nodes.get() >= MOST_NODES || parent.depth >= DEEPEST_NODE
                        ? topLevel(section)
                        : add(parent, section);
    }

    private SectionNode topLevel(Section section) {
        SectionNode known = root.child(section);
        return known != null ? known : add(root, section);
    }

    private synchronized SectionNode add(SectionNode parent, Section section) {
        SectionNode known = parent.child(section);
        if (known != null) {
            return known;
        }
        SectionNode node = new SectionNode(parent, section);
        nodes.incrementAndGet();
        section.places.add(node);
        parent.adopt(node);
        section.firstPlace = section.places.get(0);
        return node;
    }

    /** Hears of each span as it ends, on the thread that timed it. It must be quick, and must not throw. */
    @FunctionalInterface
    public interface SpanListener {
        void ended(String label, long startNanos, long durationNanos);
    }

    /** The options of a profiler. */
    public static final class Builder {
        private boolean enabled = true;
        private NanoClock clock = NanoClock.SYSTEM;
        private @Nullable Runnable synchronizer;
        private SpanListener listener = (label, start, duration) -> {};
        private int maxLabels = 512;

        private Builder() {}

        public Builder enabled(boolean enabled) {
            this.enabled = enabled;
            return this;
        }

        public Builder clock(NanoClock clock) {
            this.clock = Objects.requireNonNull(clock);
            return this;
        }

        /**
         * Runs before each reading of the clock, to wait for an asynchronous device: {@code probe::synchronize}, say.
         */
        public Builder synchronizeWith(Runnable synchronizer) {
            this.synchronizer = Objects.requireNonNull(synchronizer);
            return this;
        }

        public Builder listener(SpanListener listener) {
            this.listener = Objects.requireNonNull(listener);
            return this;
        }

        /** How many labels get figures of their own; 512 by default. The rest share {@link #OVERFLOW_LABEL}. */
        public Builder maxLabels(int count) {
            maxLabels = Require.atLeast(1, count, "the most labels");
            return this;
        }

        public LatencyProfiler build() {
            return new LatencyProfiler(this);
        }
    }
}
