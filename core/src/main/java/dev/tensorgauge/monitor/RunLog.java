package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencySnapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a monitor has learned since it began or was reset, and what is wrong in it. Thread-safe.
 *
 * <p>The loop's own thread takes the readings, every so often by the monitor's clock. So they need no timer, and a
 * simulated run is judged exactly as a real one.
 */
final class RunLog {
    private static final int MOST_EPOCHS = 1000;
    private static final long SHORTEST_INTERVAL = 1_000_000_000L;
    private static final long LONGEST_INTERVAL = 10_000_000_000L;
    // Asking for the collector's time would be a large part of a shorter step.
    private static final long LEAST_NANOS_TO_ASK = 100_000;
    private static final int LEAST_DEVICE_READINGS = 10;
    private static final double IDLE_BELOW = 0.3;

    final Map<String, MetricSeries> metrics = new ConcurrentHashMap<>();

    private final Vitals vitals;
    private final Consumer<Finding> onNew;
    private final Timeline timeline;
    private final Pace pace;
    private final List<LeakWatch> leaks;
    private final Buckets<Level> stepMillis = Level.series();
    private final Buckets<Level> utilization = Level.series();
    private final Deque<Epoch> epochs = new ArrayDeque<>();
    private final Set<List<Object>> told = new HashSet<>();
    private final long began;
    private volatile long nextLook;
    private long gcMillisAtStart;
    private long gcMillis;
    private @Nullable Long epochBegan;
    private long samplesBeforeEpoch;

    /** {@code onNew} hears once of each kind and subject. */
    RunLog(Parts parts, Vitals vitals, long now, Consumer<Finding> onNew) {
        this.vitals = vitals;
        this.onNew = onNew;
        timeline = new Timeline(parts);
        pace = new Pace(parts);
        leaks = Stream.of(Vitals.Memory.values())
                .map(memory -> new LeakWatch(memory, vitals))
                .toList();
        began = now;
        nextLook = now + SHORTEST_INTERVAL;
        gcMillisAtStart = gcMillis = vitals.gcPauseMillis();
    }

    /** What the collector did while the model was being built is no part of the run. */
    synchronized void firstStepBegins() {
        gcMillisAtStart = gcMillis = vitals.gcPauseMillis();
    }

    synchronized void stepEnded(Lane.Step step, long start, long nanos, long[] sectionNanos) {
        Lap lap = timeline.add(step, start, nanos, sectionNanos);
        long gcBefore = gcMillis;
        if (lap.nanos >= LEAST_NANOS_TO_ASK) {
            gcMillis = vitals.gcPauseMillis();
        }
        pace.add(lap, (gcMillis - gcBefore) * 1_000_000);
        stepMillis.next().add(step.number, lap.nanos / 1e6);
        lookIfDue(start + nanos, step.number);
    }

    synchronized void excuseThrough(long step) {
        pace.excuseThrough(step);
    }

    synchronized void endEpoch(int number, long lastStep, long now) {
        Map<String, Double> means = new HashMap<>();
        metrics.forEach((key, metric) -> metric.endEpoch().ifPresent(mean -> means.put(key, mean)));
        long from = epochBegan != null ? epochBegan : timeline.total.steps > 0 ? timeline.firstStart() : began;
        if (epochs.size() == MOST_EPOCHS) {
            epochs.removeFirst();
        }
        epochs.addLast(new Epoch(number, lastStep, timeline.total.samples - samplesBeforeEpoch, now - from, means));
        epochBegan = now;
        samplesBeforeEpoch = timeline.total.samples;
        pace.excuseThrough(lastStep + 1);
    }

    void lookIfDue(long now, long step) {
        if (now - nextLook >= 0) {
            look(now, step);
        }
    }

    private synchronized void look(long now, long step) {
        nextLook = now + Math.max(SHORTEST_INTERVAL, Math.min(LONGEST_INTERVAL, (now - began) / 100));
        try {
            for (LeakWatch leak : leaks) {
                if (leak.read(now, step)) {
                    pace.excuseThrough(step + 1);
                }
            }
            vitals.deviceUtilization().ifPresent(share -> utilization.next().add(step, share));
        } catch (RuntimeException e) {
            // A probe that fails costs one reading, and must not end the training.
            System.getLogger(TrainingMonitor.class.getName()).log(System.Logger.Level.DEBUG, "a reading failed", e);
        }
        findings();
    }

    /** What holds now, the gravest first. */
    synchronized List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(MetricFindings.of(metrics.values()));
        findings.addAll(pace.findings(timeline.total.nanos));
        leaks.forEach(leak -> leak.finding().ifPresent(findings::add));
        idleDevice().ifPresent(findings::add);
        findings.sort(Finding.GRAVEST_FIRST);
        for (Finding finding : findings) {
            if (told.add(List.of(finding.kind(), finding.subject()))) {
                onNew.accept(finding);
            }
        }
        return findings;
    }

    private Optional<Finding> idleDevice() {
        Level lately = Level.of(Buckets.stretch(utilization.all(), 1, 2));
        if (utilization.all().size() < LEAST_DEVICE_READINGS || lately.mean() >= IDLE_BELOW) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                Finding.Kind.IDLE_DEVICE,
                "",
                "The device has been busy " + Units.percent(lately.mean()) + " of the time since step " + lately.first
                        + ". Check that the model is on it; then feed it faster, use larger batches,"
                        + " or copy results back less often.",
                null,
                List.of()));
    }

    synchronized OptionalDouble samplesPerSecond() {
        Lap total = timeline.total;
        return total.nanos == 0 ? OptionalDouble.empty() : OptionalDouble.of(total.samples * 1e9 / total.nanos);
    }

    synchronized TrainingSnapshot snapshot(
            String name,
            Map<String, String> hyperparameters,
            LatencySnapshot sections,
            long lostEvents,
            List<String> warnings) {
        Map<String, MetricSnapshot> snapshots = new HashMap<>();
        Map<String, Curve> curves = new HashMap<>();
        curves.put("time_ms/step", Curve.of(stepMillis.all()));
        curves.put("resources/gpu_utilization", Curve.of(utilization.all()));
        leaks.forEach(leak -> curves.put("resources/" + leak.name() + "_mb", leak.curve()));
        metrics.forEach((key, metric) -> {
            metric.snapshot().ifPresent(snapshot -> snapshots.put(key, snapshot));
            curves.put(key, metric.curve());
        });
        curves.values().removeIf(curve -> curve.points().isEmpty());
        Lap total = timeline.total;
        // Steps too short to ask at leave the collector's time unknown.
        boolean knowsGc = total.steps > 0 && total.nanosPerStep() >= LEAST_NANOS_TO_ASK;
        return new TrainingSnapshot(
                total.steps,
                total.samples,
                total.nanos,
                sections,
                snapshots,
                lostEvents,
                warnings,
                findings(),
                timeline.account(knowsGc ? Long.valueOf((gcMillis - gcMillisAtStart) * 1_000_000) : null),
                name,
                hyperparameters,
                List.copyOf(epochs),
                curves);
    }
}
