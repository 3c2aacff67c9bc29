package dev.tensorgauge.harness;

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
final class DeviceWatch {
    // Utilization and power are averages over up to a second, and energy moves in steps of about 0.1 s.
    private static final long LEAST_NANOS = 1_000_000_000L;
    private static final long SAMPLE_NANOS = 150_000_000L;

    private final DeviceProbe probe;
    private final NanoClock clock;
    private final OptionalDouble joulesBefore;
    private final long begin;
    private final LongSummaryStatistics usedBytes = new LongSummaryStatistics();
    private final DoubleSummaryStatistics utilization = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics watts = new DoubleSummaryStatistics();
    private final Set<String> warnings = new LinkedHashSet<>();
    private long sampledAt;

    DeviceWatch(DeviceProbe probe, NanoClock clock) {
        this.probe = probe;
        this.clock = clock;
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

    /** Ends the watch, which saw so many samples computed. */
    void finish(Row row, long samples) {
        OptionalDouble joules = probe.energyJoules();
        sample();
        boolean metered = sampledAt - begin >= LEAST_NANOS && joules.isPresent() && joulesBefore.isPresent();
        row.device = new DeviceUse(
                probe.name(),
                Optionals.boxed(
                        probe.deviceBytes().stream().filter(bytes -> bytes > 0).findFirst()),
                usedBytes.getCount() == 0 ? null : usedBytes.getMax(),
                Optionals.boxed(probe.deviceCapacityBytes()),
                utilization.getCount() == 0 ? null : utilization.getAverage(),
                watts.getCount() == 0 ? null : watts.getAverage(),
                metered ? (joules.getAsDouble() - joulesBefore.getAsDouble()) / samples : null);
        row.warnings.addAll(warnings);
    }
}
