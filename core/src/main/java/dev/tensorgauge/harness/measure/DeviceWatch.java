package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.DeviceUse;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.LongSummaryStatistics;
import java.util.OptionalDouble;
import java.util.Set;

/** Reads an accelerator between the windows of one measurement. */
final class DeviceWatch implements Probe {
    /** Utilization and power are averages over up to a second, and energy moves in steps of about 0.1 s. */
    static final long LEAST_NANOS = 1_000_000_000L;

    private static final long SAMPLE_NANOS = 150_000_000L;

    private final DeviceProbe probe;
    private final NanoClock clock;
    private final int batchSize;
    private final LongSummaryStatistics usedBytes = new LongSummaryStatistics();
    private final DoubleSummaryStatistics utilization = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics watts = new DoubleSummaryStatistics();
    private final Set<String> warnings = new LinkedHashSet<>();
    private OptionalDouble joulesBefore = OptionalDouble.empty();
    private double joules;
    private long samplesMetered;
    private long begin;
    private long sampledAt;

    DeviceWatch(DeviceProbe probe, NanoClock clock, int batchSize) {
        this.probe = probe;
        this.clock = clock;
        this.batchSize = batchSize;
    }

    @Override
    public void turnBegins() {
        joulesBefore = probe.energyJoules();
        begin = clock.nanoTime();
        sampledAt = begin;
    }

    /** Samples, unless it just has: while the sensors are read, the device stands idle. */
    void look() {
        if (clock.nanoTime() - sampledAt >= SAMPLE_NANOS) {
            sample();
        }
    }

    private void sample() {
        sampledAt = clock.nanoTime();
        probe.deviceUsedBytes().ifPresent(usedBytes);
        warnings.addAll(probe.warnings());
        if (sampledAt - begin >= LEAST_NANOS) {
            probe.utilization().ifPresent(utilization);
            probe.powerWatts().ifPresent(watts);
        }
    }

    @Override
    public void turnEnded(long calls) {
        OptionalDouble joulesAfter = probe.energyJoules();
        sample();
        if (sampledAt - begin >= LEAST_NANOS && joulesAfter.isPresent() && joulesBefore.isPresent()) {
            joules += joulesAfter.getAsDouble() - joulesBefore.getAsDouble();
            samplesMetered += calls * batchSize;
        }
    }

    @Override
    public void report(Row row) {
        row.device = new DeviceUse(
                probe.name(),
                Optionals.boxed(
                        probe.deviceBytes().stream().filter(bytes -> bytes > 0).findFirst()),
                usedBytes.getCount() == 0 ? null : usedBytes.getMax(),
                Optionals.boxed(probe.deviceCapacityBytes()),
                utilization.getCount() == 0 ? null : utilization.getAverage(),
                watts.getCount() == 0 ? null : watts.getAverage(),
                samplesMetered == 0 ? null : joules / samplesMetered);
        row.warnings.addAll(warnings);
    }
}
