package dev.tensorgauge.monitor;

import dev.tensorgauge.profile.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One thread's open steps, and the time that its sections have taken since its last step ended. For that thread alone. */
final class Lane {
    private static final int MOST_OPEN_STEPS = 128;
    private static final int MOST_SIBLINGS = 32;

    /** By the index of {@link Parts}. */
    final long[] partNanos = new long[Parts.MOST];

    private final Thread owner = Thread.currentThread();
    private final List<Step> open = new ArrayList<>();
    private @Nullable Step ending;
    private boolean hasStepped;
    private long lastStepEnd;

    // The sections that have ended, and that one which is still open may turn out to contain.
    private final long[] starts = new long[MOST_SIBLINGS];
    private final long[] lengths = new long[MOST_SIBLINGS];
    private int ended;

    /** Steps may nest or overlap, so each carries its own figures. */
    final class Step implements Span {
        final long number;
        final int samples;
        private final Span span;
        private volatile boolean closedElsewhere;

        private Step(long number, int samples, Span span) {
            this.number = number;
            this.samples = samples;
            this.span = span;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public void close() {
            if (Thread.currentThread() != owner) {
                closedElsewhere = true;
                span.close();
            } else if (open.remove(this)) {
                ending = this;
                span.close();
                ending = null;
            }
        }
    }

    Span begin(long number, int samples, Span span) {
        if (open.size() == MOST_OPEN_STEPS) {
            open.remove(0);
        }
        Step step = new Step(number, samples, span);
        open.add(step);
        return step;
    }

    @Nullable
    Step innermost() {
        while (!open.isEmpty() && open.get(open.size() - 1).closedElsewhere) {
            open.remove(open.size() - 1);
        }
        return open.isEmpty() ? null : open.get(open.size() - 1);
    }

    /** The step whose span has just told the listener of its end. */
    Step stepEnded(long end) {
        hasStepped = true;
        lastStepEnd = end;
        ended = 0;
        return Objects.requireNonNull(ending);
    }

    /** Passes over a section that the loop doesn't wait for, as on a loader's thread, and one that has steps inside it. */
    void sectionEnded(String label, long start, long nanos, Parts parts) {
        boolean between = innermost() == null;
        if (between && (!hasStepped || start - lastStepEnd < 0)) {
            return;
        }
        long own = nanos;
        for (; ended > 0 && starts[ended - 1] - start >= 0; ended--) {
            own -= lengths[ended - 1];
        }
        if (ended == MOST_SIBLINGS) {
            lengths[ended - 1] += nanos;
        } else {
            starts[ended] = start;
            lengths[ended++] = nanos;
        }
        partNanos[parts.indexOf(label, between)] += Math.max(0, own);
    }
}
