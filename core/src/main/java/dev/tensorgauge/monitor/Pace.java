package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Finds where a run loses time. Each lap is a stall, the end of an epoch, or steady; waiting for input and slowing down
 * are judged on the steady ones. Not thread-safe.
 */
final class Pace {
    private static final int GC = -1;
    // More slow laps in a row than this are a new pace.
    private static final int LONGEST_STALL = 5;
    // A loader with several workers delivers in bursts, a few steps apart.
    private static final int LONGEST_BURST = 10;
    private static final int LEAST_STEPS = 30;
    private static final long LEAST_NANOS = 500_000_000L;
    private static final double LEAST_WAITING = 0.25;
    private static final long LEAST_WAIT_NANOS = 20_000;
    private static final int LEAST_STEPS_TO_SLOW = 100;
    private static final long LEAST_NANOS_TO_SLOW = 3_000_000_000L;
    private static final double LEAST_SLOWING = 1.3;

    private final Parts parts;
    private final UsualLap usual = new UsualLap();
    private final Buckets<Lap> steadyLaps = new Buckets<>(Lap::new, Lap::absorb);
    private final Lap steady = new Lap();
    private final Map<Integer, Stalls> stallsByCause = new TreeMap<>();
    private Lap stall = new Lap();
    private long stallGcNanos;
    private long lastSlowStep = Long.MIN_VALUE / 2;
    private long epochEndsBy = Long.MIN_VALUE;
    private long samplesBefore;
    private long samplesTwoBefore;

    Pace(Parts parts) {
        this.parts = parts;
    }

    /** Laps up to this step may hold the work that ends an epoch, which is no stall. */
    void excuseThrough(long step) {
        epochEndsBy = Math.max(epochEndsBy, step);
    }

    void add(Lap lap, long gcNanos) {
        boolean isExcused = lap.lastStep <= epochEndsBy;
        noteShortBatch(lap);
        if (!usual.standsOut(lap.nanos)) {
            endStall();
            if (usual.isKnown() || !isExcused) {
                addSteady(lap);
            }
        } else if (!isExcused) {
            stall.absorb(lap);
            stallGcNanos += gcNanos;
            if (stall.steps > LONGEST_STALL) {
                usual.forget();
                dropStall();
            }
        }
    }

    /** A short batch after full ones is the last of the data. */
    private void noteShortBatch(Lap lap) {
        if (lap.samples < samplesBefore && samplesBefore == samplesTwoBefore) {
            excuseThrough(lap.lastStep + 1);
        }
        samplesTwoBefore = samplesBefore;
        samplesBefore = lap.samples;
    }

    private void addSteady(Lap lap) {
        usual.add(lap.nanos);
        steadyLaps.next().absorb(lap, parts.count());
        steady.absorb(lap, parts.count());
    }

    private void endStall() {
        if (stall.steps == 0) {
            return;
        }
        long firstStep = stall.lastStep - stall.steps + 1;
        long delay = stall.nanos - stall.steps * usual.nanos();
        int cause = 2 * stallGcNanos > delay ? GC : stall.mostGrownSince(steady);
        Parts.Name part = cause == GC ? null : parts.name(cause);
        if (part != null && part.isInput() && firstStep - lastSlowStep <= LONGEST_BURST) {
            addSteady(stall);
        } else if (part == null || !part.endsAnEpoch()) {
            stallsByCause.computeIfAbsent(cause, unseen -> new Stalls(part)).add(firstStep, delay);
        }
        lastSlowStep = stall.lastStep;
        dropStall();
    }

    private void dropStall() {
        stall = new Lap();
        stallGcNanos = 0;
    }

    List<Finding> findings(long elapsedNanos) {
        List<Finding> findings = new ArrayList<>();
        if (steady.steps >= LEAST_STEPS && elapsedNanos >= LEAST_NANOS) {
            inputBound(elapsedNanos).ifPresent(findings::add);
            stallsByCause
                    .values()
                    .forEach(each -> each.finding(elapsedNanos, usual.nanos()).ifPresent(findings::add));
            slowing().ifPresent(findings::add);
        }
        return findings;
    }

    private IntStream inputParts() {
        return IntStream.range(0, parts.count()).filter(part -> parts.name(part).isInput());
    }

    private Optional<Finding> inputBound(long elapsedNanos) {
        int[] inputs = inputParts().toArray();
        ToLongFunction<Lap> waiting =
                lap -> IntStream.of(inputs).mapToLong(part -> lap.parts[part]).sum();
        double share = (double) waiting.applyAsLong(steady) / elapsedNanos;
        if (share < LEAST_WAITING || waiting.applyAsLong(steady) < LEAST_WAIT_NANOS * steady.steps) {
            return Optional.empty();
        }
        // A loader that was slow to start is not slow now.
        Lap lately = Lap.of(Buckets.stretch(steadyLaps.all(), 1, 2));
        if (waiting.applyAsLong(lately) < LEAST_WAITING * lately.nanos) {
            return Optional.empty();
        }
        Parts.Name longest = parts.name(inputParts()
                .boxed()
                .max(Comparator.comparingLong(part -> steady.parts[part]))
                .orElseThrow());
        return Optional.of(new Finding(
                Finding.Kind.INPUT_BOUND,
                "",
                Units.percent(share) + " of the wall clock, "
                        + Units.millis(waiting.applyAsLong(steady) / 1e6 / steady.steps) + " for each step, is spent "
                        + longest.place()
                        + (longest.section() == null ? ", where a loop waits for its data" : "")
                        + ". Without that wait the run would be " + Units.number(1 / (1 - share))
                        + " times as fast. Load the next batches on other threads, or prepare them ahead of time.",
                share,
                List.of()));
    }

    /** Both a step and a sample must take longer, so that a change of batch size is not taken for it. */
    private Optional<Finding> slowing() {
        if (steady.steps < LEAST_STEPS_TO_SLOW || steady.nanos < LEAST_NANOS_TO_SLOW) {
            return Optional.empty();
        }
        List<Lap> laps = steadyLaps.full();
        List<Lap> early = Buckets.stretch(laps, 0, 4);
        List<Lap> late = Buckets.stretch(laps, 3, 4);
        if (!isSlower(early, late, Lap::nanosPerStep)
                || !isSlower(early, late, lap -> (double) lap.nanos / Math.max(lap.samples, lap.steps))) {
            return Optional.empty();
        }
        Lap before = Lap.of(early.subList(early.size() / 4, early.size()));
        Lap now = Lap.of(late);
        return Optional.of(new Finding(
                Finding.Kind.SLOWING,
                "",
                "A step takes " + Units.millis(now.nanosPerStep() / 1e6) + " in the last quarter of the run, and took "
                        + Units.millis(before.nanosPerStep() / 1e6) + " in the first. It has grown most "
                        + parts.name(now.mostGrownSince(before)).place()
                        + ". Look there for something that grows with each step, such as a list, a graph or arrays"
                        + " that are never closed; else for longer inputs, or a busier or hotter machine.",
                null,
                List.of()));
    }

    /** By far in the median, and with hardly any overlap. */
    private static boolean isSlower(List<Lap> early, List<Lap> late, ToDoubleFunction<Lap> time) {
        double[] before = Statistics.sorted(early.stream().mapToDouble(time).toArray());
        double[] after = Statistics.sorted(late.stream().mapToDouble(time).toArray());
        return Statistics.percentile(after, 50) > LEAST_SLOWING * Statistics.percentile(before, 50)
                && Statistics.percentile(after, 20) > 1.1 * Statistics.percentile(before, 75);
    }
}
