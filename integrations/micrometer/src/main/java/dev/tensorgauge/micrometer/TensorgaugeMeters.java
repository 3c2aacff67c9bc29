package dev.tensorgauge.micrometer;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.MemoryProfiler;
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
 * scrape waits for the other. A meter exists only while its figure does: what can't be measured is absent, not zero.
 *
 * <pre>{@code
 * new TensorgaugeMeters().latency("ranker", profiler).resources(new ResourceSampler()).bindTo(registry);
 * }</pre>
 */
public final class TensorgaugeMeters implements MeterBinder, AutoCloseable {
    private final Map<String, Supplier<Stream<Reading>>> sources = new LinkedHashMap<>();
    private final Map<MeterRegistry, Map<Reading.Key, Meter>> registries = new LinkedHashMap<>();
    private final Map<Reading.Key, Double> values = new ConcurrentHashMap<>();
    private final ScheduledExecutorService refresher;
    private final Duration interval;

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

    /** Each section's calls, time and percentiles since the profiler began or was reset, tagged with this name. */
    public TensorgaugeMeters latency(String name, LatencyProfiler profiler) {
        return add("a profiler or monitor called " + name, () -> Reading.of(profiler.snapshot(), named(name)));
    }

    public TensorgaugeMeters training(String name, TrainingMonitor monitor) {
        return add("a profiler or monitor called " + name, () -> Reading.of(monitor.snapshot(), named(name)));
    }

    public TensorgaugeMeters accuracy(String name, AccuracyMeter meter) {
        return add("an accuracy meter called " + name, () -> Reading.of(meter.snapshot(), named(name)));
    }

    public TensorgaugeMeters memory(MemoryProfiler profiler) {
        return add("a memory profiler", () -> Reading.of(profiler.summary()));
    }

    public TensorgaugeMeters resources(ResourceSampler sampler) {
        return add("a resource sampler", () -> Reading.of(sampler.sample()));
    }

    private static Tags named(String name) {
        return Tags.of("name", name);
    }

    private synchronized TensorgaugeMeters add(String what, Supplier<Stream<Reading>> source) {
        if (sources.putIfAbsent(what, source) != null) {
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
                source.get().forEach(reading -> latest.put(reading.key(), reading.value()));
            } catch (RuntimeException e) {
                System.getLogger(TensorgaugeMeters.class.getName())
                        .log(System.Logger.Level.WARNING, "could not read " + what, e);
            }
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
