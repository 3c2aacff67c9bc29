package dev.tensorgauge.djl;

import ai.djl.Device;
import ai.djl.metric.Metric;
import ai.djl.metric.Metrics;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.training.Trainer;
import ai.djl.training.listener.TrainingListenerAdapter;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives a DJL trainer a {@link TrainingMonitor}: its steps with their sections, its losses and epochs, and findings.
 *
 * <pre>{@code
 * MonitorListener listener = new MonitorListener(TrainingMonitor.builder().liveLine());
 * config.addTrainingListeners(listener);
 * EasyTrain.fit(model.newTrainer(config), epochs, training, validation);
 * System.out.println(listener.monitor().snapshot());
 * }</pre>
 *
 * <p>DJL tells a listener nothing when a batch begins, or when the optimizer has run. So each step is put together from
 * the trainer's own timings, and reaches the monitor when the next one does. Closing the trainer closes the monitor.
 */
public final class MonitorListener extends TrainingListenerAdapter {
    private static final int TIMINGS_KEPT = 1000;

    private final ReplayClock clock = new ReplayClock();
    private final TrainingMonitor monitor;
    private final Map<String, Metric> timingsSeen = new HashMap<>();
    private @Nullable Batch pending;
    private long lastEnd = System.nanoTime();
    private double validationLoss;
    private long validationSamples;
    private int epoch;

    /** A step up to the optimizer. */
    private record Batch(long start, long forwardNanos, long backwardNanos, long end, int samples, double loss) {}

    /** Builds its monitor with these options, but with a clock of its own. */
    public MonitorListener(TrainingMonitor.Builder options) {
        monitor = options.clock(clock).build();
    }

    /** The number of the first epoch, for a run that resumes from a checkpoint; 1 by default. */
    public synchronized MonitorListener firstEpoch(int number) {
        epoch = Require.atLeast(1, number, "the first epoch") - 1;
        return this;
    }

    public TrainingMonitor monitor() {
        return monitor;
    }

    /** A trainer times its work only if it has metrics. Any that the user sets later do as well. */
    @Override
    public void onTrainingBegin(Trainer trainer) {
        if (trainer.getMetrics() == null) {
            Metrics metrics = new Metrics();
            metrics.setLimit(TIMINGS_KEPT);
            trainer.setMetrics(metrics);
        }
    }

    @Override
    public synchronized void onTrainingBatch(Trainer trainer, BatchData data) {
        long now = System.nanoTime();
        long forward = newTiming(trainer, "forward");
        long backward = newTiming(trainer, "backward");
        long start = now - forward - backward - newTiming(trainer, "training-metrics");
        replayPending(trainer, start);
        double loss = loss(trainer, data);
        pending = new Batch(
                start, forward, backward, System.nanoTime(), data.getBatch().getSize(), loss);
    }

    @Override
    public synchronized void onValidationBatch(Trainer trainer, BatchData data) {
        replayPending(trainer, System.nanoTime());
        validationLoss += loss(trainer, data) * data.getBatch().getSize();
        validationSamples += data.getBatch().getSize();
    }

    @Override
    public synchronized void onEpoch(Trainer trainer) {
        replayPending(trainer, System.nanoTime());
        if (validationSamples > 0) {
            monitor.record("validation_loss", validationLoss / validationSamples);
        }
        validationLoss = 0;
        validationSamples = 0;
        monitor.endEpoch(++epoch);
    }

    @Override
    public synchronized void onTrainingEnd(Trainer trainer) {
        replayPending(trainer, System.nanoTime());
        monitor.close();
    }

    private void replayPending(Trainer trainer, long endsBy) {
        Batch batch = pending;
        pending = null;
        if (batch == null) {
            return;
        }
        long optimizer = Math.min(newTiming(trainer, "step"), Math.max(0, endsBy - batch.end()));
        clock.setTo(batch.start() - lastEnd < 0 ? lastEnd : batch.start());
        try (Span ignored = monitor.step(batch.samples())) {
            monitor.section("forward").time(() -> clock.advance(batch.forwardNanos()));
            monitor.section("backward").time(() -> clock.advance(batch.backwardNanos()));
            clock.advance(Math.max(0, batch.end() - clock.nanoTime()));
            // A loop that accumulates gradients runs the optimizer only now and then.
            if (optimizer > 0) {
                monitor.section("optimizer").time(() -> clock.advance(optimizer));
            }
            monitor.record("loss", batch.loss());
            lastEnd = clock.nanoTime();
        } finally {
            clock.resume();
        }
    }

    /** In nanoseconds; 0 if the trainer has not timed that since this was last asked. */
    @SuppressWarnings("ReferenceEquality")
    private long newTiming(Trainer trainer, String name) {
        Metrics metrics = trainer.getMetrics();
        if (metrics == null || metrics.getMetric(name).isEmpty()) {
            return 0;
        }
        Metric latest = metrics.latestMetric(name);
        return timingsSeen.put(name, latest) == latest ? 0 : latest.getValue().longValue();
    }

    /** The trainer keeps no loss of a single batch, so it is worked out again, as the mean over the devices. */
    private static double loss(Trainer trainer, BatchData data) {
        double sum = 0;
        for (Map.Entry<Device, NDList> labels : data.getLabels().entrySet()) {
            NDList predictions = Objects.requireNonNull(data.getPredictions().get(labels.getKey()));
            try (NDManager scope = trainer.getManager().newSubManager(labels.getKey())) {
                scope.tempAttachAll(labels.getValue(), predictions);
                sum += trainer.getLoss()
                        .evaluate(labels.getValue(), predictions)
                        .mean()
                        .toArray()[0]
                        .doubleValue();
            }
        }
        return sum / data.getLabels().size();
    }
}
