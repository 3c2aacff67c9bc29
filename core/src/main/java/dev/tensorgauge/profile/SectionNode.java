package dev.tensorgauge.profile;

import dev.tensorgauge.internal.ExactSum;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One place in a profiler's tree, with the striped buffers that its spans first go into. */
final class SectionNode {
    private static final int STRIPES =
            Math.min(64, Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors()));

    // A stripe is one array: padding, so that no two share a cache line; a lock; a count; total times; self times.
    private static final int LOCK = 8;
    private static final int COUNT = 9;
    private static final int FIRST = 10;
    private static final int CAPACITY = 512;
    private static final int LENGTH = FIRST + 2 * CAPACITY + 8;
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);

    final @Nullable SectionNode parent;
    final Section section;
    final int depth;
    private final AtomicReferenceArray<long @Nullable []> stripes = new AtomicReferenceArray<>(STRIPES);
    private final Map<Section, SectionNode> children = new ConcurrentHashMap<>();
    private final Tally<Sums> sums = new Tally<>(Sums::new, Sums::add);

    SectionNode(@Nullable SectionNode parent, Section section) {
        this.parent = parent;
        this.section = section;
        depth = parent == null ? 0 : parent.depth + 1;
    }

    @Nullable
    SectionNode child(Section of) {
        return children.get(of);
    }

    void adopt(SectionNode child) {
        children.put(child.section, child);
    }

    /** Takes the thread's usual stripe, or moves the thread on to the next one that is free. */
    void record(long nanos, long selfNanos, OpenSpans thread) {
        long[] stripe = stripe(thread.stripeHint);
        for (int tries = 1; !SLOT.compareAndSet(stripe, LOCK, 0L, 1L); tries++) {
            stripe = stripe(++thread.stripeHint);
            pauseAfter(tries);
        }
        try {
            int count = (int) stripe[COUNT]++;
            stripe[FIRST + count] = nanos;
            stripe[FIRST + CAPACITY + count] = selfNanos;
            if (count + 1 == CAPACITY) {
                empty(stripe);
            }
        } finally {
            SLOT.setRelease(stripe, LOCK, 0L);
        }
    }

    private long[] stripe(int hint) {
        int index = hint & (STRIPES - 1);
        long[] stripe = stripes.get(index);
        if (stripe == null) {
            stripes.compareAndSet(index, null, new long[LENGTH]);
            return Objects.requireNonNull(stripes.get(index));
        }
        return stripe;
    }

    void drain() {
        for (int index = 0; index < STRIPES; index++) {
            long[] stripe = stripes.get(index);
            if (stripe != null) {
                for (int tries = 1; !SLOT.compareAndSet(stripe, LOCK, 0L, 1L); tries++) {
                    pauseAfter(tries);
                }
                try {
                    empty(stripe);
                } finally {
                    SLOT.setRelease(stripe, LOCK, 0L);
                }
            }
        }
    }

    /** A stripe's holder may be a virtual thread that needs this very carrier to go on. */
    private static void pauseAfter(int tries) {
        if (tries > STRIPES) {
            LockSupport.parkNanos(1000);
        }
    }

    private void empty(long[] stripe) {
        int count = (int) stripe[COUNT];
        stripe[COUNT] = 0;
        synchronized (section.lock) {
            section.durations.current().recordAll(stripe, FIRST, FIRST + count);
            Sums own = sums.current();
            own.count += count;
            own.total.addAll(stripe, FIRST, FIRST + count);
            own.self.addAll(stripe, FIRST + CAPACITY, FIRST + CAPACITY + count);
        }
    }

    /** The caller holds the section's lock. */
    Optional<LatencySnapshot.Node> read(Tally.Reading reading) {
        Sums own = sums.read(reading);
        List<String> path = new ArrayList<>();
        for (SectionNode node = this; node.parent != null; node = node.parent) {
            path.add(0, node.section.label());
        }
        return own.count == 0
                ? Optional.empty()
                : Optional.of(new LatencySnapshot.Node(path, own.count, own.total.value(), own.self.value()));
    }

    private static final class Sums {
        long count;
        final ExactSum total = new ExactSum();
        final ExactSum self = new ExactSum();

        void add(Sums other) {
            count += other.count;
            total.add(other.total.value());
            self.add(other.self.value());
        }
    }
}
