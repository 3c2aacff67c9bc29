package dev.tensorgauge.internal;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does something at an interval on a daemon thread, until it is closed or its subject is garbage. */
public final class Ticker implements AutoCloseable {
    private final CountDownLatch closed = new CountDownLatch(1);

    private Ticker() {}

    /** Neither {@code tick} nor {@code atEnd} may hold on to the subject. */
    public static <T> Ticker whileReachable(
            String name, Duration interval, T subject, Consumer<T> tick, Runnable atEnd) {
        Ticker ticker = new Ticker();
        WeakReference<T> weak = new WeakReference<>(subject);
        Thread thread = new Thread(() -> ticker.run(interval, weak, tick, atEnd), name);
        thread.setDaemon(true);
        thread.start();
        return ticker;
    }

    private <T> void run(Duration interval, WeakReference<T> subject, Consumer<T> tick, Runnable atEnd) {
        try {
            boolean reachable = true;
            while (reachable && !closed.await(interval.toNanos(), TimeUnit.NANOSECONDS)) {
                reachable = tickOnce(subject.get(), tick);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            atEnd.run();
        }
    }

    private static <T> boolean tickOnce(@Nullable T subject, Consumer<T> tick) {
        try {
            if (subject != null) {
                tick.accept(subject);
            }
        } catch (RuntimeException e) {
            // A probe that fails once costs one sample, not all that follow.
            System.getLogger(Ticker.class.getName()).log(System.Logger.Level.DEBUG, "a sample failed", e);
        }
        return subject != null;
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
