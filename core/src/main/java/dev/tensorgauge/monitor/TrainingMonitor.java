package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Ticker;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.profile.Span;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Follows a training loop: its steps, where their time goes and its metrics, and says {@linkplain Finding what is wrong}.
 * Thread-safe, with bounded memory.
 *
 * <pre>{@code
 * try (TrainingMonitor monitor = TrainingMonitor.builder().sink(Sink.tensorBoard(logs)).liveLine().build()) {
 *     try (var step = monitor.step(batch.size())) {
 *         monitor.record("loss", monitor.section("forward").time(() -> net.forward(batch)));
 *     }
 * }
 * }</pre>
 */
public final class TrainingMonitor implements AutoCloseable {
    /** The label of the section that each step is. */
    public static final String STEP = "step";

    private static final int MOST_METRICS = 1000;
    private static final int MOST_WARNINGS = 100;

    private final NanoClock clock;
    private final int window;
    private final String name;
    private final Map<String, String> hyperparameters;
    private final LatencyProfiler profiler;
    private final Section stepSection;
    private final ResourceSampler resources;
    private final Vitals vitals;
    private final @Nullable LiveLine line;
    private final Ticker ticker;
    private final long epochNanosAtOrigin = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
    private final long origin;

    private final Set<String> warnings = ConcurrentHashMap.newKeySet();
    private final Sinks sinks = new Sinks(this::warn);
    private final Parts parts = new Parts();
    private final AtomicLong begunSteps;
    private final long firstStep;

    @SuppressWarnings("ThreadLocalUsage") // Each monitor numbers its own steps.
    private final ThreadLocal<Lane> lanes = ThreadLocal.withInitial(Lane::new);

    private volatile RunLog log;
    private volatile boolean closed;

    private TrainingMonitor(Builder builder) {
        clock = builder.clock;
        window = builder.window;
        name = builder.name;
        hyperparameters = Map.copyOf(builder.hyperparameters);
        firstStep = builder.firstStep;
        begunSteps = new AtomicLong(firstStep - 1);
        origin = clock.nanoTime();
        LatencyProfiler.Builder timing = LatencyProfiler.builder().clock(clock).listener(this::spanEnded);
        Optional.ofNullable(builder.synchronizer).ifPresent(timing::synchronizeWith);
        profiler = timing.build();
        stepSection = profiler.section(STEP);
        resources = new ResourceSampler(builder.probes);
        vitals = builder.vitals != null ? builder.vitals : new ProcessVitals(builder.probes);
        line = builder.liveLine ? new LiveLine() : null;
        log = new RunLog(parts, vitals, origin, this::found);
        builder.sinks.forEach(this::subscribe);
        ticker = Ticker.whileReachable(
                "tensorgauge-monitor", Duration.ofSeconds(1), this, TrainingMonitor::tick, () -> {});
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Begins a step over so many samples. Sections that are timed before it is closed, on this thread, are its parts.
     */
    public Span step(int samples) {
        requireOpen();
        Require.atLeast(0, samples, "the count of samples");
        long number = begunSteps.incrementAndGet();
        if (number == firstStep) {
            log.firstStepBegins();
        }
        return lanes.get().begin(number, samples, stepSection.time());
    }

    /** A part of a step, such as "forward". Keep it and use it again. */
    public Section section(String label) {
        if (label.equals(STEP)) {
            throw new IllegalArgumentException(
                    "the label '" + STEP + "' is taken by the steps themselves; choose another");
        }
        return profiler.section(label);
    }

    /**
     * Records a metric at the current step. Name a loss so, as in "loss" or "val_loss", for the monitor to tell when it
     * diverges or overfits.
     */
    public void record(String key, double value) {
        requireOpen();
        RunLog current = log;
        MetricSeries series = current.metrics.get(key);
        if (series == null && current.metrics.size() >= MOST_METRICS) {
            warn("there are over " + MOST_METRICS
                    + " metrics, and those past that are not kept; keep step numbers out of keys");
            return;
        }
        if (series == null) {
            series = current.metrics.computeIfAbsent(
                    key, any -> new MetricSeries(Require.named(key, "a metric's key"), window));
        }
        Lane.Step open = lanes.get().innermost();
        long step = numberOf(open);
        long now = clock.nanoTime();
        MetricSeries.News news = series.add(new MetricSnapshot.Point(step, epochNanos(now), value));
        if (sinks.areAny()) {
            sinks.offer(new TrainingEvent.Metric(step, epochNanos(now), key, value));
        }
        if (news == MetricSeries.News.FIRST_NON_FINITE) {
            warn(key + " became " + value + " at step " + step);
            current.findings();
        } else if (news == MetricSeries.News.AFTER_A_PAUSE
                && (series.role.isOfValidation() || (open == null && !series.role.isLoss()))) {
            // Validation has just run, and the time that it took is no stall.
            current.excuseThrough(step + 1);
        }
        current.lookIfDue(now, step);
    }

    /** Ends an epoch, with any validation that followed it. Sinks get its number as the metric "epoch". */
    public void endEpoch(int number) {
        requireOpen();
        long now = clock.nanoTime();
        log.endEpoch(Require.atLeast(0, number, "the epoch's number"), begunSteps.get(), now);
        sinks.offer(new TrainingEvent.Metric(begunSteps.get(), epochNanos(now), "epoch", number));
    }

    /** What is wrong with the run now, the gravest first. */
    public List<Finding> findings() {
        return log.findings();
    }

    public Optional<MetricSnapshot> metric(String key) {
        return Optional.ofNullable(log.metrics.get(key)).flatMap(MetricSeries::snapshot);
    }

    /** The machine's state now. */
    public ResourceSnapshot resources() {
        return resources.sample();
    }

    /** Adds a sink or a subscriber, which gets the events from now on. Closing the result ends that, and closes it. */
    public Closeable subscribe(Sink sink) {
        requireOpen();
        return sinks.add(sink, hyperparameters);
    }

    public TrainingSnapshot snapshot() {
        return log.snapshot(name, hyperparameters, profiler.snapshot(), sinks.lost.get(), List.copyOf(warnings));
    }

    /** Forgets all figures, findings and warnings. Step numbers go on, so that what the sinks record stays in order. */
    public void reset() {
        profiler.reset();
        warnings.clear();
        sinks.lost.set(0);
        log = new RunLog(parts, vitals, clock.nanoTime(), this::found);
    }

    private void spanEnded(String label, long start, long nanos) {
        Lane lane = lanes.get();
        long thread = Thread.currentThread().getId();
        if (label.equals(STEP)) {
            Lane.Step step = lane.stepEnded(start + nanos);
            if (sinks.areAny()) {
                sinks.offer(new TrainingEvent.Step(step.number, epochNanos(start), nanos, step.samples, thread));
            }
            log.stepEnded(step, start, nanos, lane.partNanos);
            return;
        }
        lane.sectionEnded(label, start, nanos, parts);
        if (sinks.areAny()) {
            long step = numberOf(lane.innermost());
            sinks.offer(new TrainingEvent.SectionTime(step, epochNanos(start), nanos, label, thread));
        }
    }

    /** What happens outside any step belongs to the latest. */
    private long numberOf(Lane.@Nullable Step open) {
        return open != null ? open.number : begunSteps.get();
    }

    private void found(Finding finding) {
        sinks.offer(finding);
        if (line != null) {
            line.announce(finding);
        }
    }

    private void tick() {
        if (sinks.areAny()) {
            sinks.offer(new TrainingEvent.Resources(begunSteps.get(), epochNanos(clock.nanoTime()), resources()));
        }
        if (line != null && !closed) {
            line.update(statusLine());
        }
    }

    String statusLine() {
        return LiveLine.text(log, begunSteps.get());
    }

    private void warn(String warning) {
        if (warnings.size() < MOST_WARNINGS && warnings.add(warning)) {
            // Off the loop's thread, since a log can block.
            ForkJoinPool.commonPool()
                    .execute(() -> System.getLogger(TrainingMonitor.class.getName())
                            .log(System.Logger.Level.WARNING, warning));
        }
    }

    private long epochNanos(long nanoTime) {
        return epochNanosAtOrigin + (nanoTime - origin);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the monitor is closed; make a new one");
        }
    }

    /** Lets the sinks write what they have left, and closes them. Snapshots can still be taken. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        ticker.close();
        log.findings();
        sinks.close();
        if (line != null) {
            line.end(statusLine());
        }
    }

    /** The options of a monitor. */
    public static final class Builder {
        private final List<Sink> sinks = new ArrayList<>();
        private NanoClock clock = NanoClock.SYSTEM;
        private List<DeviceProbe> probes = DeviceProbe.installed();
        private @Nullable Runnable synchronizer;
        private final Map<String, String> hyperparameters = new HashMap<>();
        private @Nullable Vitals vitals;
        private String name = "";
        private long firstStep = 1;
        private int window = 1000;
        private boolean liveLine;

        private Builder() {}

        public Builder sink(Sink sink) {
            sinks.add(Objects.requireNonNull(sink));
            return this;
        }

        /**
         * Shows any findings, the step, the rate and the metrics on standard error: one line on a terminal, and one every 5 s
         * elsewhere.
         */
        public Builder liveLine() {
            liveLine = true;
            return this;
        }

        /** How many of each metric's latest values are kept for its trend; 1,000 by default. */
        public Builder window(int points) {
            window = Require.atLeast(1, points, "the window");
            return this;
        }

        /** Waits for this device before each reading of the clock, and takes the GPU's figures from it. */
        public Builder device(DeviceProbe probe) {
            probes = List.of(probe);
            synchronizer = probe::synchronize;
            return this;
        }

        /** What the run is called on a page that it shares with others. */
        public Builder name(String name) {
            this.name = Require.named(name, "the run's name");
            return this;
        }

        /** A setting of the run, which is kept as text. */
        public Builder hyperparameter(String key, Object value) {
            hyperparameters.put(Require.named(key, "a hyperparameter's key"), String.valueOf(value));
            return this;
        }

        /** The number of the first step, for a run that resumes from a checkpoint; 1 by default. */
        public Builder firstStep(long number) {
            if (number < 1) {
                throw new IllegalArgumentException("the first step is " + number + "; use 1 or more");
            }
            firstStep = number;
            return this;
        }

        Builder vitals(Vitals vitals) {
            this.vitals = vitals;
            return this;
        }

        public Builder clock(NanoClock clock) {
            this.clock = Objects.requireNonNull(clock);
            return this;
        }

        public TrainingMonitor build() {
            return new TrainingMonitor(this);
        }
    }
}
