package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;

/** Adds up, over a row's turns, what the JVM and the rest of the machine did meanwhile. */
final class MachineWatch implements Probe {
    // Less than these is too coarse to give a share.
    private static final long LEAST_TICKS = 100;
    private static final long LEAST_WAIT_NANOS = 10_000_000L;

    private record Reading(long nanos, long pauses, long compileMillis, long ticks, long stolen, long waitingNanos) {
        static final Reading ZERO = new Reading(0, 0, 0, 0, 0, 0);

        Reading plus(Reading other, int sign) {
            return new Reading(
                    nanos + sign * other.nanos,
                    pauses + sign * other.pauses,
                    compileMillis + sign * other.compileMillis,
                    ticks + sign * other.ticks,
                    stolen + sign * other.stolen,
                    waitingNanos + sign * other.waitingNanos);
        }
    }

    private final Loop loop;
    private final Context context;
    private Reading total = Reading.ZERO;
    private Reading atBegin = Reading.ZERO;

    MachineWatch(Loop loop, Context context) {
        this.loop = loop;
        this.context = context;
    }

    /** How long the current thread has waited for a processor; 0 where that is unknown. */
    static long waitedSoFar(Context context) {
        return requireNonNullElse(context.hooks().isRealTime() ? Host.nanosWaitingToRun() : null, 0L);
    }

    @Override
    public void turnBegins() {
        atBegin = read();
    }

    @Override
    public void turnEnded(long calls) {
        total = total.plus(read(), 1).plus(atBegin, -1);
    }

    private Reading read() {
        Host.Ticks ticks = requireNonNullElse(context.hooks().isRealTime() ? Host.ticks() : null, new Host.Ticks(0, 0));
        return new Reading(
                System.nanoTime(),
                Jvm.gcPauses(),
                Jvm.compileMillis(),
                ticks.total(),
                ticks.stolen(),
                loop.nanosWaitingToRun());
    }

    long gcPauses() {
        return total.pauses();
    }

    /** Of the row's time, to other guests or to other processes, whichever took more. */
    double shareLost() {
        return Math.max(shareStolen(), shareWaited());
    }

    private double shareStolen() {
        return total.ticks() < LEAST_TICKS ? 0 : (double) total.stolen() / total.ticks();
    }

    private double shareWaited() {
        return total.waitingNanos() < LEAST_WAIT_NANOS ? 0 : (double) total.waitingNanos() / total.nanos();
    }

    @Override
    public void report(Row row) {
        if (context.hooks().isRealTime()) {
            row.warnings.addAll(Diagnostics.ofSteal(shareStolen()));
            row.warnings.addAll(Diagnostics.ofWaiting(shareWaited()));
            if (context.job().pacing().warmup() != null) {
                row.warnings.addAll(Diagnostics.ofCompilation(total.compileMillis(), total.nanos() / 1e6));
            }
        }
    }
}
