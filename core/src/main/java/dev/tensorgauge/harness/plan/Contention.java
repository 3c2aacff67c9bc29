package dev.tensorgauge.harness.plan;

import dev.tensorgauge.internal.Units;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The processor time that a row lost to other guests or processes. It is kept in the row's warnings alone, which pass through
 * forks and journals, so this both words it and reads it back.
 */
public final class Contention {
    private static final long LEAST_WAIT_NANOS = 10_000_000L;
    private static final String STOLEN = "the hypervisor gave ";
    private static final String WAITED = "calls waited for a processor for over ";
    private static final Pattern PERCENT = Pattern.compile("(?:" + STOLEN + "|" + WAITED + ")(\\d+)%");

    private Contention() {}

    public static List<String> ofSteal(long ticks, long stolen) {
        return ticks >= 100 && stolen > 0.05 * ticks
                ? List.of(Units.format(
                        STOLEN + "%.0f%% of CPU time to other guests (steal); use a quieter machine",
                        100.0 * stolen / ticks))
                : List.of();
    }

    /** The share is given in steps, so that rows which met the same load say so in one line. */
    public static List<String> ofWaiting(long waitingNanos, long nanos) {
        double share = (double) waitingNanos / nanos;
        return waitingNanos >= LEAST_WAIT_NANOS && share > 0.03
                ? List.of(
                        WAITED + (share > 0.3 ? 30 : share > 0.1 ? 10 : 3)
                                + "% of the time, which counts as latency; stop other processes on these cores, or use fewer threads")
                : List.of();
    }

    /** The largest share of time that these warnings say was lost; 0 if none does. */
    public static double shareIn(List<String> warnings) {
        return warnings.stream()
                .flatMap(warning -> PERCENT.matcher(warning).results())
                .mapToDouble(found -> Integer.parseInt(found.group(1)) / 100.0)
                .max()
                .orElse(0);
    }
}
