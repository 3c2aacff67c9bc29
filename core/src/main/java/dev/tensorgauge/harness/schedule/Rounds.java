package dev.tensorgauge.harness.schedule;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.measure.Turn;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.harness.worker.Command;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Has warm rows take turns, in a new random order each round.
 *
 * <p>A machine's speed drifts in spells of seconds. Rows that are measured one after another meet different spells, and
 * the difference is credited to them. Within a round of a fraction of a second they meet the same one, so it cancels in
 * the ratio of their turns. The random order keeps anything periodic, and whatever one row leaves behind for the next,
 * from always falling on the same row.
 *
 * <p>The price is that each turn begins with caches that another row has emptied. A gate reports ratios alone, and so
 * takes short turns, which cancel the most. A sweep also reports each row's own times, so its turns are longer, and
 * their first calls are left out unless the user has counted the calls.
 *
 * <p>Turns are counted in calls, and rows of like speed get the same count. They then meet the same inputs in each round.
 */
final class Rounds {
    private static final long SWEEP_TURN_NANOS = 100_000_000L;
    private static final long GATE_TURN_NANOS = 20_000_000L;
    private static final int LEAST_ROUNDS = 6;
    private static final int MOST_GATE_ROUNDS = 10_000;
    private static final long MOST_CALLS_IN_TURN = 10_000_000;

    private final List<OpenRow> rows;
    private final Random order;
    private int played;

    Rounds(List<OpenRow> rows, Random order) {
        this.rows = new ArrayList<>(rows);
        this.order = order;
    }

    /**
     * Processors differ in speed for seconds on end, and a thread tends to stay on its own. So forks that each work on
     * one thread are kept to the same one. Returns whether they were, and tells {@code warnings} of any obstacle.
     */
    boolean shareAProcessor(Consumer<String> warnings) {
        if (rows.size() < 2 || rows.stream().anyMatch(row -> row.processor() == null)) {
            return false;
        }
        Command.KeepTo command = new Command.KeepTo(requireNonNull(rows.get(0).processor()));
        for (OpenRow row : rows) {
            String obstacle = row.attempt(command).orElse("");
            if (!obstacle.isEmpty()) {
                warnings.accept("the forks could not be kept to one processor, which widens the interval: " + obstacle
                        + "; put util-linux's taskset on the PATH, or use more of them");
                return false;
            }
        }
        return true;
    }

    /** Until every row's own rule is met. A row that has met it goes on with the others, up to its cap. */
    void playSweep(Pacing pacing, Hooks hooks) {
        boolean mayAddCalls = pacing.iterations() == null
                && pacing.warmup() == null
                && hooks.measurementRule() == null
                && hooks.warmupRule() == null;
        while (true) {
            rows.removeIf(row -> row.hasFailed()
                    || !(row.latest().wantsMore() || row.latest().mayGoOn()));
            boolean anyWantsMore = rows.stream().anyMatch(row -> row.latest().wantsMore());
            if (rows.size() < 2) {
                rows.stream().filter(row -> row.latest().wantsMore()).forEach(row -> row.take(Turn.WHOLE));
                return;
            }
            if (!anyWantsMore && played >= LEAST_ROUNDS) {
                return;
            }
            Map<OpenRow, Turn> turns = new HashMap<>();
            for (OpenRow row : rows) {
                long calls = pacing.iterations() == null ? callsByTime(row, pacing) : callsOf(pacing.iterations());
                // Beside a long call, filling the caches again is nothing.
                boolean settles = mayAddCalls && row.latest().medianNanos() < SWEEP_TURN_NANOS / 2.0;
                turns.put(row, new Turn(calls, settles, true));
            }
            play(row -> requireNonNull(turns.get(row)));
        }
    }

    /** A row that is several times faster than the slowest makes as many times more calls, in powers of two. */
    private long callsByTime(OpenRow row, Pacing pacing) {
        if (paces().getMin() == 0) {
            return 1;
        }
        double slowest = paces().getMax();
        double usual = Math.min(Math.max(SWEEP_TURN_NANOS, slowest), pacing.capNanos() / (double) LEAST_ROUNDS);
        double length = Math.max(usual, (double) leastNanos());
        double unit = Math.min(slowest, length);
        long multiple =
                Long.highestOneBit(Math.max(1, (long) (1.4 * unit / row.latest().nanosPerCall())));
        // A row that needs turns of a certain length must not be rounded down from it.
        double own = Math.ceil(row.latest().leastNanos() / row.latest().nanosPerCall());
        return (long) Math.min(MOST_CALLS_IN_TURN, Math.max(own, Math.rint(length / unit) * multiple));
    }

    /**
     * A given count is cut into enough rounds, or into fewer if the rows need longer turns. Several callers' queue builds
     * up anew in each turn, so a count that has no room for such a turn is not cut at all.
     */
    private long callsOf(int iterations) {
        double fastest = paces().getMin();
        double least = Math.ceil(leastNanos() / fastest);
        Traffic traffic = rows.get(0).key.traffic();
        if (traffic != null && traffic.callers() > 1 && (fastest == 0 || least > iterations)) {
            return iterations;
        }
        if (fastest == 0) {
            return 1;
        }
        double usual = Math.min(SWEEP_TURN_NANOS / fastest, (double) iterations / LEAST_ROUNDS);
        return Math.max(1, (long) (least <= iterations ? Math.max(usual, least) : usual));
    }

    /** For so long, and until each side has made so many calls. */
    void playGate(Deadline end, long leastCalls, Deadline budget) {
        long made = 0;
        while (rows.stream().noneMatch(OpenRow::hasFailed)
                && !budget.hasPassed()
                && (played < LEAST_ROUNDS || ((made < leastCalls || !end.hasPassed()) && played < MOST_GATE_ROUNDS))) {
            double slowest = paces().getMax();
            long calls = slowest == 0 ? 1 : (long) Math.min(MOST_CALLS_IN_TURN, Math.max(1, GATE_TURN_NANOS / slowest));
            play(row -> new Turn(calls, false, false));
            made += calls;
        }
    }

    private void play(Function<OpenRow, Turn> turnOf) {
        List<OpenRow> shuffled = new ArrayList<>(rows);
        Collections.shuffle(shuffled, order);
        shuffled.forEach(row -> row.take(turnOf.apply(row)));
        played++;
    }

    private DoubleSummaryStatistics paces() {
        return rows.stream().mapToDouble(row -> row.latest().nanosPerCall()).summaryStatistics();
    }

    private long leastNanos() {
        return rows.stream().mapToLong(row -> row.latest().leastNanos()).max().orElse(0);
    }
}
