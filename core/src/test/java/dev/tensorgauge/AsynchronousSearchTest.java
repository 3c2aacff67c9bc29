package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Report;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Calls that overlap can serve more than a closed loop shows, and the search must go on past that. */
class AsynchronousSearchTest {
    private static final long LATENCY_NANOS = 10_000_000;

    /** Answers each request exactly 10 ms after it came, on a clock that moves only while somebody waits. */
    private static final class Service implements NanoClock {
        private final Deque<Reply> pending = new ArrayDeque<>();
        private final Set<Thread> callers = new HashSet<>();
        private volatile long now;

        private final class Reply extends CompletableFuture<Object> {
            final long due = now + LATENCY_NANOS;
            final Thread caller = Thread.currentThread();

            @Override
            public Object get(long timeout, TimeUnit unit) {
                waitUntil(due);
                return join();
            }
        }

        synchronized CompletableFuture<Object> call() {
            Thread caller = Thread.currentThread();
            if (caller.getName().equals("tensorgauge-caller") && callers.add(caller)) {
                new Thread(() -> answerTheRestAfter(caller)).start();
            }
            pending.add(new Reply());
            return pending.getLast();
        }

        private void answerTheRestAfter(Thread caller) {
            try {
                caller.join();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            synchronized (this) {
                // A closed loop leaves none, and the next row may have begun.
                while (!pending.isEmpty() && !pending.getFirst().caller.isAlive()) {
                    waitUntil(pending.getFirst().due);
                }
            }
        }

        @Override
        public long nanoTime() {
            return now;
        }

        @Override
        public synchronized void waitUntil(long deadline) {
            while (!pending.isEmpty() && pending.getFirst().due <= deadline) {
                now = pending.getFirst().due;
                pending.removeFirst().complete(0);
            }
            now = Math.max(now, deadline);
        }
    }

    @Test
    @Timeout(120)
    void theRateDoublesUntilTheRequestsInFlightAreTooMany() {
        Service service = new Service();
        Report report = Benchmark.of(Model.ofAsync("remote", shape -> shape, shape -> service.call()))
                .clock(service)
                .warmup(1)
                .measureFor(Duration.ofSeconds(2))
                .callers(1)
                .queueCapacity(20)
                .budget("p95<20ms")
                .search();
        // One caller in a closed loop serves 100 a second, and by Little's law 20 in flight can't serve 2,000.
        assertThat(report.results().get(0).throughputSamplesPerSec()).isCloseTo(100, withinPercentage(1));
        assertThat(report.summary().deployment().requestsPerSec()).isBetween(400.0, 2000.0);
    }
}
