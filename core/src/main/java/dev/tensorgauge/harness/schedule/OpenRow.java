package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.measure.Turn;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.harness.worker.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row on its worker, while it takes turns. After a failure it does nothing more, and the others go on. */
final class OpenRow {
    final Worker worker;
    final RowKey key;
    final List<Double> turnNanos = new ArrayList<>();
    private final Progress progress;
    private Turn.Times latest = new Turn.Times(0, 0, 0, true, true);
    private @Nullable Integer processor;
    private @Nullable Failure failure;
    private boolean opened;

    OpenRow(Worker worker, RowKey key, Progress progress) {
        this.worker = worker;
        this.key = key;
        this.progress = progress;
    }

    void openAndWarmUp(boolean amongOthers) {
        opened = attempt(new Command.Open(key)).isPresent();
        attempt(new Command.WarmUp(amongOthers)).ifPresent(warm -> {
            latest = warm.times();
            processor = warm.processor();
        });
    }

    void take(Turn turn) {
        attempt(new Command.Take(turn)).ifPresent(times -> {
            latest = times;
            if (!turn.equals(Turn.WHOLE)) {
                turnNanos.add(times.medianNanos());
            }
        });
    }

    <R> Optional<R> attempt(Command<R> command) {
        try {
            return failure == null ? Optional.of(worker.call(command, progress)) : Optional.empty();
        } catch (Failure thrown) {
            failure = thrown;
            return Optional.empty();
        }
    }

    /** A row that the time budget cut off in a call keeps the calls that it had made. */
    Outcome.Measured finish(boolean inDetail) throws Failure {
        if (failure != null && (failure.kind() != Failure.Kind.OUT_OF_TIME || !opened || worker.isLost())) {
            throw failure;
        }
        return worker.call(new Command.Finish(inDetail), progress);
    }

    /** Frees its workloads. Returns why it could not, if so. */
    Optional<Failure> close() {
        try {
            if (!worker.isLost() && !Thread.currentThread().isInterrupted()) {
                worker.call(new Command.CloseRow());
            }
            return Optional.empty();
        } catch (Failure thrown) {
            return Optional.of(thrown);
        }
    }

    Turn.Times latest() {
        return latest;
    }

    @Nullable
    Integer processor() {
        return processor;
    }

    void requireNoFailure() throws Failure {
        if (failure != null) {
            throw failure;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean wasOpened() {
        return opened;
    }
}
