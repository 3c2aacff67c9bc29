package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.CapReachedException;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.stats.Statistics;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What became of each request under load. Thread-safe. */
final class RequestLog {
    private static final double MOST_LAG_MS = 10;

    final Tally tally;
    private final SampleLog log;
    private long begin;
    private final long timeoutNanos;
    private long lastEnd;
    private long earlierNanos;
    private long busyNanos;
    private final LatencyStats.Builder lags = new LatencyStats.Builder();
    private int mostInFlight;
    private long rejected;
    private int inFlight;
    private boolean closed;

    RequestLog(long timeoutNanos, long now) {
        this.timeoutNanos = timeoutNanos;
        tally = new Tally(now);
        log = tally.log;
    }

    synchronized void beginTurn(long moment) {
        earlierNanos = elapsedNanos();
        begin = moment;
        lastEnd = moment;
        closed = false;
        tally.disturbances.look(moment);
        tally.disturbances.throttled();
    }

    /** From each turn's beginning to the end of its last call. */
    synchronized long elapsedNanos() {
        return earlierNanos + lastEnd - begin;
    }

    /** Keeps what happened while a caller was idle from being laid on the request that ends its wait. */
    synchronized void idleUntil(long moment) {
        if (inFlight == 0) {
            tally.disturbances.look(moment);
        }
    }

    /** Admits a call unless too many are under way. */
    synchronized boolean open(int requests, int capacity) {
        if (inFlight >= capacity) {
            rejected += requests;
            return false;
        }
        inFlight += requests;
        return true;
    }

    /** An asynchronous call was handed over so long after its scheduled moment. */
    synchronized void launched(long lagNanos) {
        lags.addNanos(Math.max(0, lagNanos));
    }

    /** Settles the requests of one call, each timed from its own moment. Returns whether all of them completed. */
    synchronized boolean settle(long[] moments, long callStart, long end, @Nullable Throwable failure) {
        if (closed) {
            return false;
        }
        long before = log.count();
        if (failure instanceof CapReachedException reached) {
            tally.threw(reached);
            inFlight -= moments.length;
            notifyAll();
            return false;
        }
        mostInFlight = Math.max(mostInFlight, inFlight);
        inFlight -= moments.length;
        busyNanos += end - callStart;
        lastEnd = end - lastEnd > 0 ? end : lastEnd;
        tally.disturbances.look(end);
        for (long moment : moments) {
            if (end - moment > timeoutNanos) {
                tally.timedOut(1);
            } else if (failure != null) {
                tally.threw(failure);
            } else {
                tally.completed(moment, end);
            }
        }
        if (inFlight == 0) {
            notifyAll();
        }
        return log.count() - before == moments.length;
    }

    /** Time that a caller spent on a request after it was answered, such as in closing the result. */
    synchronized void stayedBusy(long nanos) {
        busyNanos += nanos;
    }

    void checkThrottling(long windowStart) {
        if (tally.disturbances.throttled()) {
            synchronized (this) {
                tally.throttledSince(windowStart);
            }
        }
    }

    /** Waits for the calls under way, up to so long in real time, and returns whether all have ended. */
    synchronized boolean awaitAll(long nanos) throws InterruptedException {
        Deadline deadline = new Deadline(NanoClock.SYSTEM, nanos);
        while (inFlight > 0 && !deadline.hasPassed()) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
        }
        return inFlight == 0;
    }

    /** Calls that are still under way have timed out, unless they were cut off before they had their time. */
    synchronized void endTurn(boolean hadTheirTime) {
        tally.timedOut(hadTheirTime ? inFlight : 0);
        inFlight = 0;
        closed = true;
    }

    synchronized void timedOutUnserved(long requests) {
        tally.timedOut(requests);
    }

    synchronized long completed() {
        return log.count();
    }

    synchronized double medianNanosSince(long completed) {
        return log.medianNanosSince(completed);
    }

    synchronized void report(
            Row row, Traffic traffic, @Nullable Arrivals arrivals, boolean asynchronous, boolean outOfTime) {
        if (log.count() == 0 && !outOfTime) {
            throw tally.noneCompleted();
        }
        long turnedAway = rejected + (arrivals == null ? 0 : arrivals.rejected());
        boolean overloaded =
                arrivals != null && (turnedAway > 0 || fellBehind(traffic, arrivals.spanNanos(), asynchronous));
        long servingNanos = arrivals == null
                ? elapsedNanos()
                : servingNanos(arrivals, requireNonNull(traffic.rate()), overloaded, outOfTime);
        Double achieved = servingNanos <= 0 ? null : log.count() * 1e9 / servingNanos;
        if (overloaded) {
            row.warnings.add(
                    "overloaded: requests came faster than they were served, so these latencies only tell how long the run was; lower the rate or add callers");
        }
        if (tally.failures() + turnedAway > 0) {
            row.warnings.add("latency leaves out " + tally.errors() + " errors, " + tally.timeouts() + " timeouts and "
                    + turnedAway + " rejected requests" + tally.details());
        }
        tally.warnIfCutShort(row, outOfTime);
        Double lagMs = lags.build().map(all -> all.p99().toNanos() / 1e6).orElse(null);
        if (lagMs != null && lagMs > MOST_LAG_MS) {
            row.warnings.add(
                    "the client fell behind its schedule, by " + Units.millis(lagMs)
                            + " at p99, and the latencies include that; give it more processors or callers, and -XX:+UseZGC for shorter pauses");
        }
        row.traffic = new TrafficStats(
                traffic.callers(),
                traffic.rate(),
                traffic.batched(),
                achieved,
                log.count(),
                tally.errors(),
                tally.timeouts(),
                turnedAway,
                overloaded);
        row.serving = new Serving(tally.failuresByCause(), null, null, lagMs, mostInFlight, null, null);
    }

    /**
     * An open loop that keeps up serves its requests over the length of their schedule, however long each takes.
     *
     * <p>One that falls behind serves at its capacity, once arrivals have filled all its places. By Little's law those
     * are as many as its throughput times the time of a request that did not queue. So the elapsed time is the serving
     * time plus the filling time, and their product is that request's time times count / rate.
     */
    private long servingNanos(Arrivals arrivals, double rate, boolean overloaded, boolean outOfTime) {
        if (!overloaded && !outOfTime) {
            return arrivals.spanNanos();
        }
        double elapsed = elapsedNanos();
        long fastest = log.stats().map(all -> all.min().toNanos()).orElse(0L);
        if (!overloaded) {
            return (long) elapsed - fastest;
        }
        double product = fastest * (log.count() * 1e9 / rate);
        long serving = (long) ((elapsed + Math.sqrt(Math.max(0, elapsed * elapsed - 4 * product))) / 2);
        return outOfTime ? serving : Math.max(arrivals.spanNanos(), serving);
    }

    /** More work arrived than the callers had time for; or, where their work can't be seen, a backlog built up. */
    private boolean fellBehind(Traffic traffic, long scheduleNanos, boolean asynchronous) {
        if (!asynchronous) {
            return busyNanos > (double) traffic.callers() * scheduleNanos;
        }
        double[] durations = log.durationsMs();
        int fifth = durations.length / 5;
        if (fifth == 0) {
            return false;
        }
        double growthMs = Statistics.median(Arrays.copyOfRange(durations, durations.length - fifth, durations.length))
                - Statistics.median(Arrays.copyOf(durations, fifth));
        return growthMs * 1e6 > 0.05 * scheduleNanos;
    }
}
