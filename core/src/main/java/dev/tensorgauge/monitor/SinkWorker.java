package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A sink behind a bounded queue, so that the loop only offers. An event is delivered once the sink has taken it and has
 * been flushed. Any other is counted as lost: dropped from a full queue, thrown on, in a flush that failed, or left at the end.
 */
final class SinkWorker {
    private static final int CAPACITY = 1 << 16;
    private static final long FLUSH_MILLIS = 100;
    private static final int MOST_IN_A_FLUSH = 1000;

    interface Delivery {
        void to(Sink sink) throws IOException;
    }

    private final Sink sink;
    private final AtomicLong lost;
    private final Consumer<String> warn;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "tensorgauge-sink");

    // Guarded by this.
    private final Deque<Delivery> queue = new ArrayDeque<>();
    private int inHand;
    private volatile boolean ended;

    // Written by the sink's thread alone.
    private volatile int takenByALambda;

    SinkWorker(Sink sink, AtomicLong lost, Consumer<String> warn) {
        this.sink = sink;
        this.lost = lost;
        this.warn = warn;
        thread.setDaemon(true);
        thread.start();
    }

    void offer(Delivery delivery) {
        // The recorder never blocks, and only on the caller's thread do its events get the right thread and time.
        if (!(sink instanceof FlightRecorderSink ? attempt(delivery) : enqueue(delivery))) {
            lost.incrementAndGet();
        }
    }

    private synchronized boolean enqueue(Delivery delivery) {
        return !ended && queue.size() < CAPACITY && queue.add(delivery);
    }

    /** Looks at the queue on a timer rather than waiting on it, so that an offer never has a thread to wake. */
    private void run() {
        for (boolean last = false; !last && !ended; ) {
            last = awaitClosing();
            List<Delivery> batch;
            do {
                batch = take();
                settle(deliver(batch));
            } while (batch.size() == MOST_IN_A_FLUSH);
        }
        end();
        attempt(Sink::close);
    }

    private boolean awaitClosing() {
        try {
            return closing.await(FLUSH_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException bySomeSink) {
            return false;
        }
    }

    private synchronized List<Delivery> take() {
        inHand = Math.min(MOST_IN_A_FLUSH, queue.size());
        takenByALambda = 0;
        return Stream.generate(queue::removeFirst).limit(inHand).toList();
    }

    /** Returns how many were delivered. */
    private int deliver(List<Delivery> batch) {
        int taken = 0;
        for (Delivery delivery : batch) {
            taken += !ended && attempt(delivery) ? 1 : 0;
            // A lambda has no flush to wait for.
            takenByALambda = sink.getClass().isSynthetic() ? taken : 0;
        }
        return attempt(Sink::flush) ? taken : 0;
    }

    private synchronized void settle(int delivered) {
        if (!ended) {
            lost.addAndGet(inHand - delivered);
        }
        inHand = 0;
        takenByALambda = 0;
    }

    private synchronized void end() {
        if (!ended) {
            ended = true;
            lost.addAndGet(queue.size() + inHand - takenByALambda);
            queue.clear();
        }
    }

    private boolean attempt(Delivery delivery) {
        try {
            delivery.to(sink);
            return true;
        } catch (Throwable e) {
            // Another exception's message may differ for each event, and crowd out the other warnings.
            boolean isTelling = e instanceof IOException || e instanceof LinkageError;
            warn.accept("a sink threw " + e.getClass().getName() + (isTelling ? ": " + e.getMessage() : ""));
            return false;
        }
    }

    void beginClosing() {
        closing.countDown();
    }

    void awaitClosed(Duration patience) throws InterruptedException {
        try {
            thread.join(patience.toMillis());
        } finally {
            if (thread.isAlive()) {
                end();
                warn.accept("a sink was still busy " + Units.duration(patience)
                        + " after closing; what it had left is counted as lost");
            }
        }
    }
}
