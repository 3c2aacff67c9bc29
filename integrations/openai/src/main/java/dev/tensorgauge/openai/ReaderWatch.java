package dev.tensorgauge.openai;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.NanoClock;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices when the thread that reads replies never gets to sleep. Chunks then wait in their sockets, and their delay
 * would pass for the server's. Thread-safe.
 */
final class ReaderWatch {
    private static final long WINDOW_NANOS = 200_000_000L;
    private static final double SATURATED = 0.95;

    private final NanoClock clock;
    private final Supplier<@Nullable Long> nanosAwake;
    private final AtomicLong saturatedNanos = new AtomicLong();

    @SuppressWarnings("ThreadLocalUsage") // Each client has threads of its own.
    private final ThreadLocal<@Nullable Window> windows = new ThreadLocal<>();

    private record Window(long start, @Nullable Long awake) {}

    ReaderWatch(NanoClock clock, Supplier<@Nullable Long> nanosAwake) {
        this.clock = clock;
        this.nanosAwake = nanosAwake;
    }

    /** The current thread has read a part of a reply. */
    void read() {
        long now = clock.nanoTime();
        Window window = windows.get();
        if (window != null && now - window.start() < WINDOW_NANOS) {
            return;
        }
        Long awake = nanosAwake.get();
        if (window != null
                && window.awake() != null
                && awake != null
                && awake - window.awake() > SATURATED * (now - window.start())) {
            saturatedNanos.addAndGet(now - window.start());
        }
        windows.set(new Window(now, awake));
    }

    /** For the time since this was last asked. */
    Optional<String> warning() {
        long nanos = saturatedNanos.getAndSet(0);
        return nanos == 0
                ? Optional.empty()
                : Optional.of("for " + Units.millis(nanos / 1e6)
                        + " the client could not read replies as fast as they came, and the times include that;"
                        + " give it processors of its own, or lower the load");
    }
}
