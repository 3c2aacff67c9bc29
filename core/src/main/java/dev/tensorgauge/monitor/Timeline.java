package dev.tensorgauge.monitor;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Divides the wall clock among the parts of the steps, as each step ends. Not thread-safe. */
final class Timeline {
    private static final int GAPS_KEPT = 128;

    final Lap total = new Lap();
    private final Parts parts;
    private final Lap lap = new Lap();
    private long firstStart;
    private long lastEnd;

    // The latest times between steps. A step that began before them, on another thread, may yet end and claim them.
    private final long[] gapEnds = new long[GAPS_KEPT];
    private final long[] gapLengths = new long[GAPS_KEPT];
    private int lastGap;

    Timeline(Parts parts) {
        this.parts = parts;
    }

    long firstStart() {
        return firstStart;
    }

    /** Takes the sections' times, and leaves zeros. The result holds until the next call. */
    Lap add(Lane.Step step, long start, long nanos, long[] sectionNanos) {
        if (total.steps == 0) {
            firstStart = lastEnd = start;
        }
        long end = start + nanos;
        long gap = Math.max(0, start - lastEnd);
        long reclaimed = start - lastEnd < 0 ? reclaimGaps(start, end) : 0;
        long covered = Math.max(0, end - lastEnd) - gap + Math.max(0, firstStart - start) + reclaimed;
        firstStart -= Math.max(0, firstStart - start);
        lastEnd += Math.max(0, end - lastEnd);

        int count = parts.count();
        divide(sectionNanos, count, nanos, covered, gap);
        lap.nanos = gap + covered;
        lap.steps = 1;
        lap.samples = step.samples;
        lap.lastStep = step.number;
        total.absorb(lap, count);
        lastGap = (lastGap + 1) % GAPS_KEPT;
        gapEnds[lastGap] = start;
        gapLengths[lastGap] = lap.parts[Parts.BETWEEN_STEPS];
        return lap;
    }

    private long reclaimGaps(long start, long end) {
        long reclaimed = 0;
        for (int i = 0; i < GAPS_KEPT; i++) {
            long shared = Math.min(gapEnds[i] - start, gapLengths[i]) - Math.max(0, gapEnds[i] - end);
            if (shared > 0) {
                gapLengths[i] -= shared;
                reclaimed += shared;
            }
        }
        total.parts[Parts.BETWEEN_STEPS] -= reclaimed;
        total.nanos -= reclaimed;
        return reclaimed;
    }

    /** A step that overlaps others adds less to the wall clock than it took, and its sections shrink in proportion. */
    private void divide(long[] sectionNanos, int count, long stepNanos, long covered, long gap) {
        double scale = covered == stepNanos ? 1 : (double) covered / Math.max(1, stepNanos);
        lap.parts[Parts.BETWEEN_STEPS] = gap;
        lap.parts[Parts.REST_OF_STEP] = covered;
        for (int part = Parts.REST_OF_STEP + 1; part < count; part++) {
            long taken = sectionNanos[part];
            if (taken > 0) {
                boolean between = parts.name(part).betweenSteps();
                int from = between ? Parts.BETWEEN_STEPS : Parts.REST_OF_STEP;
                taken = Math.min(lap.parts[from], between ? taken : (long) (scale * taken));
                lap.parts[from] -= taken;
                sectionNanos[part] = 0;
            }
            lap.parts[part] = taken;
        }
    }

    WallClock account(@Nullable Long gcNanos) {
        return new WallClock(
                IntStream.range(0, parts.count())
                        .filter(part -> total.parts[part] > 0)
                        .mapToObj(part -> new WallClock.Part(
                                parts.name(part).section(), parts.name(part).betweenSteps(), total.parts[part]))
                        .sorted(Comparator.comparingLong(part -> -part.nanos()))
                        .toList(),
                gcNanos == null ? null : Math.min(gcNanos, total.nanos));
    }
}
