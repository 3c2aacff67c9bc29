package dev.tensorgauge.monitor;

import com.sun.management.OperatingSystemMXBean;
import dev.tensorgauge.internal.Container;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.profile.DeviceProbe;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes {@link ResourceSnapshot}s without blocking. Thread-safe. */
public final class ResourceSampler {
    // CPU time advances in ticks of up to 10 ms, so a shorter look would be mostly rounding.
    private static final long LEAST_NANOS = 50_000_000;

    private final @Nullable OperatingSystemMXBean system =
            ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean bean ? bean : null;
    private final List<DeviceProbe> probes;
    private long sampledAt = System.nanoTime();
    private long cpuNanos = cpuNanos();
    private @Nullable Double cpuUtilization;

    public ResourceSampler() {
        this(DeviceProbe.installed());
    }

    /** The GPU's figures come from the first of these probes that has any. */
    public ResourceSampler(List<DeviceProbe> probes) {
        this.probes = List.copyOf(probes);
    }

    /**
     * CPU utilization is absent until 50 ms have passed, and repeats its last value if asked again sooner than that.
     */
    public synchronized ResourceSnapshot sample() {
        updateCpu();
        Long total = Container.current().memoryLimit();
        Long used = Container.current().memoryUsed();
        Long machine = Host.memoryTotal();
        if (total == null || (machine != null && machine < total)) {
            total = machine;
            used = Host.memoryUsed();
        }
        if (total == null && system != null) {
            total = system.getTotalMemorySize();
            used = total - system.getFreeMemorySize();
        }
        DeviceProbe gpu = probes.stream()
                .filter(probe -> probe.deviceCapacityBytes().isPresent()
                        || probe.utilization().isPresent())
                .findFirst()
                .orElse(() -> "none");
        return new ResourceSnapshot(
                cpuUtilization,
                Optionals.boxed(gpu.utilization()),
                used,
                total,
                Optionals.boxed(gpu.deviceUsedBytes()),
                Optionals.boxed(gpu.deviceCapacityBytes()),
                Optionals.boxed(gpu.powerWatts()),
                Optionals.boxed(gpu.energyJoules()));
    }

    private void updateCpu() {
        long now = System.nanoTime();
        long cpuNow = cpuNanos();
        if (cpuNow >= 0 && now - sampledAt >= LEAST_NANOS) {
            double processors = Math.min(
                    Runtime.getRuntime().availableProcessors(),
                    Objects.requireNonNullElse(Container.current().cpuLimit(), Double.MAX_VALUE));
            cpuUtilization = Math.min(1, (cpuNow - cpuNanos) / processors / (now - sampledAt));
            sampledAt = now;
            cpuNanos = cpuNow;
        }
    }

    private long cpuNanos() {
        return system == null ? -1 : system.getProcessCpuTime();
    }
}
