package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The reasons that a row's numbers may not be trusted, each with its remedy. */
final class Diagnostics {
    private static final int LEAST_FOR_SHAPE = 30;
    private static final double LEAST_STALL_MS = 100;
    private static final Pattern COVERAGE_AGENT =
            Pattern.compile("(?i)-javaagent:[^=]*(jacoco|cobertura|coverage|kover|jcov).*");

    private Diagnostics() {}

    static List<String> ofThisJvm() {
        return ofFlags(Jvm.flags(), Jvm.flagThatStopsC2());
    }

    static List<String> ofFlags(List<String> flags, Optional<String> flagThatStopsC2) {
        List<String> warnings = new ArrayList<>();
        if (flags.stream().anyMatch(flag -> flag.startsWith("-agentlib:jdwp") || flag.startsWith("-Xrunjdwp"))) {
            warnings.add("a debugger agent is attached, which slows compiled code; run without -agentlib:jdwp");
        }
        if (flags.stream().anyMatch(COVERAGE_AGENT.asMatchPredicate())) {
            warnings.add("a coverage agent instruments the code being timed; run without its -javaagent");
        }
        flagThatStopsC2.ifPresent(flag -> warnings.add(
                "the optimizing compiler (C2) is off, so Java code runs slower than in production; remove " + flag));
        return warnings;
    }

    static List<String> ofThrottling(boolean throttled) {
        return throttled
                ? List.of("the container's CPU quota throttled the run; raise the quota, or use fewer threads")
                : List.of();
    }

    static List<String> ofSteal(double share) {
        return share > 0.05
                ? List.of(Units.format(
                        "the hypervisor gave %.0f%% of CPU time to other guests (steal); use a quieter machine",
                        100 * share))
                : List.of();
    }

    /** The share is given in steps, so that rows which met the same load say so in one line. */
    static List<String> ofWaiting(double share) {
        return share > 0.03
                ? List.of(
                        "calls waited for a processor for over " + (share > 0.3 ? 30 : share > 0.1 ? 10 : 3)
                                + "% of the time, which counts as latency; stop other processes on these cores, or use fewer threads")
                : List.of();
    }

    /** A stall that may well come again, in calls that no figure covers. */
    static List<String> ofStall(long stallNanos, Latency measured) {
        double stallMs = stallNanos / 1e6;
        return stallMs >= LEAST_STALL_MS && stallMs > 10 * measured.p50() && stallMs > 2 * measured.max()
                ? List.of("a call stalled for " + Units.millis(stallMs) + " in a warm-up, which the figures and their"
                        + " intervals leave out; measure for longer, to see how often that happens")
                : List.of();
    }

    /** Whether a given warm-up left the compiler busy for much of the measurement. */
    static List<String> ofCompilation(long compileMillis, double measuredMillis) {
        return compileMillis > 20 && compileMillis > 0.25 * measuredMillis
                ? List.of(
                        "the JIT was still compiling during measurement; give more warm-up calls, or leave their count to the harness")
                : List.of();
    }

    static List<String> ofClock(double medianMs, double clockCostNanos) {
        return medianMs * 1e6 < 20 * clockCostNanos
                ? List.of("calls are too short for the clock, which takes " + Units.millis(clockCostNanos / 1e6)
                        + " to read; use Microbenchmark, or do more work in a call")
                : List.of();
    }

    /** The least time between two readings of the system's clock that differ. */
    static double systemClockCostNanos() {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 1000; i++) {
            long first = System.nanoTime();
            long second = System.nanoTime();
            while (second == first) {
                second = System.nanoTime();
            }
            least = Math.min(least, second - first);
        }
        return (double) least;
    }

    /** Drift or two modes, in durations that ought to be alike. */
    static List<String> ofSeries(double[] durationsMs) {
        if (durationsMs.length < LEAST_FOR_SHAPE) {
            return List.of();
        }
        return drift(durationsMs).or(() -> twoModes(durationsMs)).stream().toList();
    }

    private static Optional<String> drift(double[] series) {
        int third = series.length / 3;
        double[] first = Arrays.copyOf(series, third);
        double[] last = Arrays.copyOfRange(series, series.length - third, series.length);
        double from = Statistics.median(first);
        double to = Statistics.median(last);
        boolean beyondNoise = !Intervals.ofPercentile(first, 50).contains(to)
                && !Intervals.ofPercentile(last, 50).contains(from);
        return beyondNoise && Math.max(from, to) > 1.15 * Math.min(from, to)
                ? Optional.of("latency drifted from " + Units.millis(from) + " to " + Units.millis(to)
                        + " during measurement; warm up longer, and look for a leak, heat or other load")
                : Optional.empty();
    }

    /** Looks for a gap in the middle of the sorted durations that is wide beside the groups on either side. */
    private static Optional<String> twoModes(double[] series) {
        double[] ascending = Statistics.sorted(series);
        for (int split = 15; split <= 85; split += 5) {
            double gap = Statistics.percentile(ascending, split + 4) - Statistics.percentile(ascending, split - 4);
            double low = Statistics.percentile(ascending, split / 2.0);
            double high = Statistics.percentile(ascending, (100 + split) / 2.0);
            if (high > 1.25 * low && gap > 0.7 * (high - low)) {
                return Optional.of(
                        "latency has two modes, near " + Units.millis(low) + " and " + Units.millis(high)
                                + ", so no single figure describes it; look for inputs that take different paths, or other load");
            }
        }
        return Optional.empty();
    }
}
