package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Traffic;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An open loop's Poisson schedule and its bounded queue.
 *
 * <p>No thread delivers requests, since it could be stalled along with the model and send them late. A caller that
 * comes free admits everything whose scheduled moment has passed; the queue shrinks only at such moments, so this
 * rejects just what a real queue would have.
 */
final class Arrivals {
    private final RandomGenerator random;
    private final double meanGapNanos;
    private final int group;
    private final Pacing pacing;
    private final long begin;
    private final long[] queue;
    private int head;
    private int waiting;
    private double nextOffset;
    private long lastOffset;
    private long scheduled;
    private long rejected;
    private @Nullable Long drainingSince;

    /** Requests are taken {@code group} at a time. */
    Arrivals(Traffic traffic, int group, Pacing pacing, long seed, long begin) {
        this.random = new SplittableRandom(seed);
        this.meanGapNanos = 1e9 / requireNonNull(traffic.rate());
        this.group = group;
        this.pacing = pacing;
        this.queue = new long[Math.max(traffic.queueCapacity(), group)];
        nextOffset = gap();
        // At a very low rate the first arrival may lie far beyond the measurement, and nothing is gained by waiting.
        this.begin = begin - (long) Math.max(0, nextOffset - pacing.capNanos());
    }

    /** Fills in the scheduled moments of the next group, which may lie ahead; false when there is none. */
    synchronized boolean take(long now, long[] moments) {
        while (hasMore() && nextOffset <= now - begin) {
            admit();
        }
        while (waiting < group && hasMore()) {
            admit();
        }
        if (waiting < group) {
            rejected += waiting;
            waiting = 0;
            return false;
        }
        for (int i = 0; i < group; i++, waiting--) {
            moments[i] = queue[head];
            head = (head + 1) % queue.length;
        }
        return true;
    }

    /**
     * Turns away a backlog that callers have worked at for as long again as the whole schedule. The time counts from
     * when one first comes free after the last arrival, so that what a long stall held up is still served and timed.
     */
    synchronized void shedIfHopeless(long now) {
        if (hasMore()) {
            return;
        }
        drainingSince = Objects.requireNonNullElse(drainingSince, now);
        if (now - drainingSince > Math.max(lastOffset, pacing.capNanos())) {
            rejected += waiting;
            waiting = 0;
        }
    }

    /** Ends the schedule, and returns how many of its requests nobody was left to take. */
    synchronized long abandon() {
        long unserved = 0;
        while (waiting > 0 || hasMore()) {
            if (waiting == 0) {
                admit();
            }
            unserved += waiting;
            waiting = 0;
        }
        return unserved;
    }

    private boolean hasMore() {
        return scheduled % group != 0 || pacing.loadGoesOn(scheduled / group, (long) nextOffset);
    }

    private void admit() {
        lastOffset = (long) nextOffset;
        nextOffset += gap();
        scheduled++;
        if (waiting == queue.length) {
            rejected++;
        } else {
            queue[(head + waiting++) % queue.length] = begin + lastOffset;
        }
    }

    private double gap() {
        return -Math.log(1 - random.nextDouble()) * meanGapNanos;
    }

    synchronized long rejected() {
        return rejected;
    }

    /** From the start to the last arrival so far. */
    synchronized long spanNanos() {
        return lastOffset;
    }
}
