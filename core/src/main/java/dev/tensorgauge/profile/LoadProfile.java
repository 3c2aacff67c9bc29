package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Require;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Where the time of one load went. Make one and hand it to the loader: nothing is global, so loads that run at once
 * can't mix.
 *
 * <p>A phase accumulates over all its spans. Phases are exclusive: while an inner one is open the outer one stands
 * still, so they add up to the total. One thread at a time opens phases; any thread may take a snapshot.
 */
public final class LoadProfile {
    public static final String DOWNLOAD = "download";
    public static final String PARSE = "parse";
    public static final String MMAP = "mmap";
    public static final String QUANTIZE = "quantize";
    public static final String DEQUANT = "dequant";
    public static final String UNROTATE = "unrotate";
    public static final String MATERIALIZE = "materialize";
    public static final String CUDA_UPLOAD = "cuda_upload";
    public static final String WARMUP = "warmup";

    /** Time inside a load that no named phase claimed. */
    public static final String OTHER = "other";

    private static final int MAX_PHASES = 1000;
    private static final LoadProfile OFF = new LoadProfile(() -> 0);

    private final NanoClock clock;
    private final Map<String, Long> nanos = new LinkedHashMap<>();
    private final Deque<Phase> open = new ArrayDeque<>();
    private long chargedUntil;

    public LoadProfile() {
        this(NanoClock.SYSTEM);
    }

    public LoadProfile(NanoClock clock) {
        this.clock = clock;
    }

    /** A profile that records nothing and costs nothing. */
    public static LoadProfile off() {
        return OFF;
    }

    /** Opens a phase: one of the constants here, or any name of your own. */
    public Span phase(String name) {
        return this == OFF ? Span.NONE : open(Require.named(name, "a phase's name"));
    }

    private synchronized Span open(String name) {
        charge();
        Phase phase = new Phase(nanos.size() < MAX_PHASES || nanos.containsKey(name) ? name : OTHER);
        open.push(phase);
        return phase;
    }

    private synchronized void end(Phase phase) {
        charge();
        open.remove(phase);
    }

    private void charge() {
        long now = clock.nanoTime();
        Phase innermost = open.peek();
        if (innermost != null) {
            nanos.merge(innermost.name, now - chargedUntil, Long::sum);
        }
        chargedUntil = now;
    }

    public synchronized LoadTimes snapshot() {
        charge();
        return LoadTimes.of(nanos);
    }

    public synchronized void reset() {
        charge();
        nanos.clear();
    }

    private final class Phase implements Span {
        final String name;

        Phase(String name) {
            this.name = name;
        }

        @Override
        public void close() {
            end(this);
        }
    }
}
