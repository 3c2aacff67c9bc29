package dev.tensorgauge.micrometer;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.profile.NanoClock;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Shows profilers in Micrometer registries. A thread of its own takes their snapshots, so neither a timed call nor a
 * scrape waits for the other. A gauge exists only while its figure does: what can't be measured is absent, not zero.
 * A counter stays, and never falls.
 *
 * <pre>{@code
 * new TensorgaugeMeters().latency("ranker", profiler).resources(new ResourceSampler()).bindTo(registry);
 * }</pre>
 */
public final class TensorgaugeMeters implements MeterBinder, AutoCloseable {
    private final Map<String, Source> sources = new LinkedHashMap<>();
    private final Map<MeterRegistry, Map<Reading.Key, Meter>> registries = new LinkedHashMap<>();
    private final Map<Reading.Key, Double> values = new ConcurrentHashMap<>();
    private final ScheduledExecutorService refresher;
    private final Duration interval;
    private Duration window = Duration.ofMinutes(1);
    NanoClock clock = NanoClock.SYSTEM;

    private record Source(Supplier<Stream<Reading>> readings, Counters counters) {}

    /** Refreshes every five seconds. */
    public TensorgaugeMeters() {
        this(Duration.ofSeconds(5));
    }

    public TensorgaugeMeters(Duration refreshEvery) {
        interval = Require.positive(refreshEvery, "the interval");
        refresher = Executors.newSingleThreadScheduledExecutor(body -> {
            Thread thread = new Thread(body, "tensorgauge-meters");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** How far back the recent percentiles look, in whole refreshes; a minute by default. */
    public synchronized TensorgaugeMeters recentOver(Duration window) {
        this.window = Require.positive(window, "the window");
        return this;
    }

    /** Each section's calls, failures, time, percentiles and histogram, tagged with this name. */
    public TensorgaugeMeters latency(String name, LatencyProfiler profiler) {
        SectionReadings sections = new SectionReadings(named(name));
        return add(
                "a profiler or monitor called " + name,
                true,
                () -> sections.of(profiler.snapshot(), clock.nanoTime(), window));
    }

    public TensorgaugeMeters training(String name, TrainingMonitor monitor) {
        SectionReadings sections = new SectionReadings(named(name));
        return add("a profiler or monitor called " + name, true, () -> {
            TrainingSnapshot snapshot = monitor.snapshot();
            return Stream.concat(
                    Reading.of(snapshot, named(name)), sections.of(snapshot.sections(), clock.nanoTime(), window));
        });
    }

    public TensorgaugeMeters accuracy(String name, AccuracyMeter meter) {
        return add("an accuracy meter called " + name, true, () -> Reading.of(meter.snapshot(), named(name)));
    }

    public TensorgaugeMeters memory(MemoryProfiler profiler) {
        return add("a memory profiler", false, () -> Reading.of(profiler.summary()));
    }

    public TensorgaugeMeters resources(ResourceSampler sampler) {
        return add("a resource sampler", false, () -> Reading.of(sampler.sample()));
    }

    private static Tags named(String name) {
        return Tags.of("name", name);
    }

    private synchronized TensorgaugeMeters add(
            String what, boolean resetsAsAWhole, Supplier<Stream<Reading>> readings) {
        if (sources.putIfAbsent(what, new Source(readings, new Counters(resetsAsAWhole))) != null) {
            throw new IllegalArgumentException("there is already " + what + "; add each once, under a name of its own");
        }
        return this;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // refresh() keeps its failures to itself.
    public synchronized void bindTo(MeterRegistry registry) {
        if (refresher.isShutdown()) {
            throw new IllegalStateException("the meters are closed; make new ones");
        }
        if (registries.isEmpty()) {
            refresher.scheduleWithFixedDelay(
                    this::refresh, interval.toNanos(), interval.toNanos(), TimeUnit.NANOSECONDS);
        }
        registries.putIfAbsent(registry, new HashMap<>());
        refresh();
    }

    /** Takes the snapshots now, as before the last push of a short job. */
    public synchronized void refresh() {
        Map<Reading.Key, Double> latest = new HashMap<>();
        sources.forEach((what, source) -> {
            try {
                Map<Reading.Key, Double> own = new HashMap<>();
                source.readings().get().forEach(reading -> own.put(reading.key(), reading.value()));
                source.counters().update(own);
                latest.putAll(own);
            } catch (RuntimeException e) {
                System.getLogger(TensorgaugeMeters.class.getName())
                        .log(System.Logger.Level.WARNING, "could not read " + what, e);
            }
            latest.putAll(source.counters().totals());
        });
        values.putAll(latest);
        registries.forEach((registry, meters) -> {
            meters.entrySet()
                    .removeIf(meter -> !latest.containsKey(meter.getKey()) && remove(registry, meter.getValue()));
            latest.keySet().forEach(key -> meters.computeIfAbsent(key, absent -> register(registry, key)));
        });
        values.keySet().retainAll(latest.keySet());
    }

    private static boolean remove(MeterRegistry registry, Meter meter) {
        registry.remove(meter);
        return true;
    }

    private Meter register(MeterRegistry registry, Reading.Key key) {
        ToDoubleFunction<Map<Reading.Key, Double>> read = all -> all.getOrDefault(key, Double.NaN);
        return key.counter()
                ? FunctionCounter.builder(key.name(), values, read)
                        .tags(key.tags())
                        .baseUnit(key.unit())
                        .register(registry)
                : Gauge.builder(key.name(), values, read)
                        .tags(key.tags())
                        .baseUnit(key.unit())
                        .register(registry);
    }

    /** Takes its meters out of the registries. The profilers stay open. */
    @Override
    public synchronized void close() {
        refresher.shutdownNow();
        sources.clear();
        refresh();
    }
}
