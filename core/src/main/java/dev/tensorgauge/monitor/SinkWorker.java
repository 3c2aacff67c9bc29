package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.Section;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A sink behind a bounded queue. The loop only offers; when the sink falls behind, events are dropped and counted. */
final class SinkWorker {
    private static final int CAPACITY = 1 << 16;
    private static final long FLUSH_MILLIS = 100;

    private final Sink sink;
    private final BlockingQueue<TrainingEvent> queue = new ArrayBlockingQueue<>(CAPACITY);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final AtomicLong lost;
    private final Consumer<String> warn;
    private final Thread thread = new Thread(this::run, "tensorgauge-sink");

    SinkWorker(Sink sink, AtomicLong lost, Consumer<String> warn) {
        this.sink = sink;
        this.lost = lost;
        this.warn = warn;
        thread.setDaemon(true);
        thread.start();
    }

    void offer(TrainingEvent event) {
        if (sink instanceof FlightRecorderSink recorder) {
            // It never blocks, and only so do its events get the right thread and time.
            recorder.accept(event);
        } else if (!queue.offer(event)) {
            lost.incrementAndGet();
        }
    }

    /** Looks at the queue on a timer rather than waiting on it, so that an offer never has a thread to wake. */
    private void run() {
        try (sink) {
            for (boolean last = false; !last; ) {
                last = closing.await(FLUSH_MILLIS, TimeUnit.MILLISECONDS);
                List<TrainingEvent> batch = new ArrayList<>();
                queue.drainTo(batch);
                batch.forEach(this::deliver);
                attempt(sink::flush);
            }
        } catch (IOException | RuntimeException | InterruptedException e) {
            warn.accept("a sink failed to close: " + e);
        }
    }

    private void deliver(TrainingEvent event) {
        if (!attempt(() -> sink.accept(event))) {
            lost.incrementAndGet();
        }
    }

    private boolean attempt(Section.VoidBody<IOException> action) {
        try {
            action.run();
            return true;
        } catch (IOException | RuntimeException | AssertionError e) {
            warn.accept(
                    "a sink threw " + e.getClass().getName() + (e instanceof IOException ? ": " + e.getMessage() : ""));
            return false;
        }
    }

    void beginClosing() {
        closing.countDown();
    }

    void awaitClosed(Duration patience) throws InterruptedException {
        thread.join(patience.toMillis());
        if (thread.isAlive()) {
            warn.accept(
                    "a sink was still busy " + Units.duration(patience) + " after closing, and may have lost events");
        }
    }
}
