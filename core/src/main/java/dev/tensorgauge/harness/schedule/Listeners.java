package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.run.RunListener;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Tells a run's listeners what happens, works out the time left, and shields the run from a listener that throws. */
final class Listeners {
    private final List<RunListener> listeners;
    private final NanoClock clock;
    private final Deadline deadline;
    private final long begin;
    private int total;
    private int completed;
    private int measured;
    private long lastCompletion;
    private int started;

    Listeners(List<RunListener> listeners, NanoClock clock, Deadline deadline) {
        this.listeners = List.copyOf(listeners);
        this.clock = clock;
        this.deadline = deadline;
        begin = clock.nanoTime();
        lastCompletion = begin;
    }

    void runStarted(int benchmarks) {
        total = benchmarks;
        tell(listener -> listener.runStarted(benchmarks));
    }

    /** For a search, which learns as it goes how many rows it needs. */
    void expectOneMore() {
        total++;
    }

    void started(String label) {
        started++;
        tell(listener -> listener.benchmarkStarted(label));
    }

    /** Tells of one row's progress under its label. */
    Progress about(String label) {
        return (phase, passLeftNanos) -> progressed(label, phase, passLeftNanos);
    }

    /** The rows to come are taken to last as long as those that have ended, or else as those in progress. */
    private void progressed(String label, String phase, long passLeftNanos) {
        long now = clock.nanoTime();
        int open = Math.max(1, started - completed);
        long perRow = measured > 0 ? (lastCompletion - begin) / measured : (now - begin) / open + passLeftNanos;
        long theseRows = completed >= total
                ? passLeftNanos
                : Math.max(open * passLeftNanos, open * perRow - (now - lastCompletion));
        long left =
                Math.max(0, Math.min(deadline.nanosLeft(), theseRows + perRow * Math.max(0, total - completed - open)));
        double fraction = (double) (now - begin) / Math.max(1, now - begin + left);
        tell(listener -> listener.progressed(new RunListener.Progress(label, phase, fraction, Duration.ofNanos(left))));
    }

    void completed(Result result) {
        completed++;
        measured += result.isOk() ? 1 : 0;
        lastCompletion = clock.nanoTime();
        tell(listener -> listener.benchmarkCompleted(result));
    }

    /** A row that was skipped, or taken over from an earlier run, says nothing of how long the rest will take. */
    void completedWithoutRunning(Result result) {
        completed++;
        tell(listener -> listener.benchmarkCompleted(result));
    }

    void runCompleted(Report report) {
        tell(listener -> listener.runCompleted(report));
    }

    private void tell(Consumer<RunListener> news) {
        for (RunListener listener : listeners) {
            try {
                news.accept(listener);
            } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
                System.getLogger(Listeners.class.getName())
                        .log(System.Logger.Level.WARNING, "a listener threw " + e + "; the run goes on");
            }
        }
    }
}
