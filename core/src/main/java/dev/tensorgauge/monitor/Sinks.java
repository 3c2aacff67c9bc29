package dev.tensorgauge.monitor;

import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A monitor's sinks, and the count of what they have lost. Thread-safe. */
final class Sinks {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    final AtomicLong lost = new AtomicLong();
    private final List<SinkWorker> workers = new CopyOnWriteArrayList<>();
    private final Consumer<String> warn;

    Sinks(Consumer<String> warn) {
        this.warn = warn;
    }

    Closeable add(Sink sink, Map<String, String> hyperparameters) {
        SinkWorker worker = new SinkWorker(sink, lost, warn);
        if (!hyperparameters.isEmpty()) {
            worker.offer(to -> to.acceptHyperparameters(hyperparameters));
        }
        workers.add(worker);
        return () -> finish(List.of(worker));
    }

    /** If not, the loop need not make events. */
    boolean areAny() {
        return !workers.isEmpty();
    }

    void offer(TrainingEvent event) {
        workers.forEach(worker -> worker.offer(sink -> sink.accept(event)));
    }

    void offer(Finding finding) {
        workers.forEach(worker -> worker.offer(sink -> sink.acceptFinding(finding)));
    }

    void close() {
        finish(List.copyOf(workers));
    }

    private void finish(List<SinkWorker> ending) {
        workers.removeAll(ending);
        ending.forEach(SinkWorker::beginClosing);
        boolean interrupted = Thread.interrupted();
        for (SinkWorker worker : ending) {
            try {
                worker.awaitClosed(CLOSING_PATIENCE);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
