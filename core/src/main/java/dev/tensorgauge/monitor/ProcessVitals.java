package dev.tensorgauge.monitor;

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.report.Memory;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryUsage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;

/** The vitals of this JVM, and of the first device that has any. */
final class ProcessVitals implements Vitals {
    private final List<DeviceProbe> probes;
    private final ResourceSampler resources;
    private final MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    private final List<GarbageCollectorMXBean> collectors =
            ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
    private final Set<String> heapPools = Jvm.heapPools();
    private long heapCommitted;

    ProcessVitals(List<DeviceProbe> probes) {
        this.probes = probes;
        resources = new ResourceSampler(List.of());
    }

    @Override
    public long gcPauseMillis() {
        return Jvm.gcPauseMillis();
    }

    @Override
    public long compileMillis() {
        return Jvm.compileMillis();
    }

    @Override
    public Optional<Use> use(Memory kind) {
        return switch (kind) {
            case HEAP -> heap();
            case NATIVE -> outsideTheHeap();
            case DEVICE ->
                probes.stream().flatMap(probe -> device(probe).stream()).findFirst();
        };
    }

    private Optional<Use> heap() {
        // The pauses of a concurrent collector come with no sizes.
        return collectors.stream()
                .map(GarbageCollectorMXBean::getLastGcInfo)
                .filter(collection -> collection != null && heapAfter(collection) > 0)
                .max(Comparator.comparingLong(GcInfo::getEndTime))
                .map(this::heapAfter)
                .map(bytes -> new Use(bytes, Runtime.getRuntime().maxMemory() - bytes));
    }

    private long heapAfter(GcInfo collection) {
        return collection.getMemoryUsageAfterGc().entrySet().stream()
                .filter(pool -> heapPools.contains(pool.getKey()))
                .mapToLong(pool -> pool.getValue().getUsed())
                .sum();
    }

    /** Absent just after the heap has shrunk, when its pages would pass for native ones. */
    private Optional<Use> outsideTheHeap() {
        MemoryUsage heap = memory.getHeapMemoryUsage();
        Long bytes = Jvm.nativeCommittedBytes(Host.resident(), heap, memory.getNonHeapMemoryUsage());
        boolean hasSettled = heap.getCommitted() >= heapCommitted;
        heapCommitted = memory.getHeapMemoryUsage().getCommitted();
        if (bytes == null || !hasSettled || heapCommitted != heap.getCommitted()) {
            return Optional.empty();
        }
        ResourceSnapshot machine = resources.sample();
        Long used = machine.memoryUsedBytes();
        Long total = machine.memoryTotalBytes();
        return Optional.of(new Use(bytes, used == null || total == null ? null : Long.valueOf(total - used)));
    }

    private static Optional<Use> device(DeviceProbe probe) {
        Long capacity = Optionals.boxed(probe.deviceCapacityBytes());
        return Optional.ofNullable(Optionals.boxed(probe.deviceUsedBytes()))
                .map(bytes -> new Use(bytes, capacity == null ? null : Long.valueOf(capacity - bytes)));
    }

    @Override
    public OptionalLong collect() {
        if (Jvm.optionIs("DisableExplicitGC", "true")) {
            return OptionalLong.empty();
        }
        memory.gc();
        return OptionalLong.of(heap().map(Use::bytes).orElse(0L));
    }

    @Override
    public OptionalDouble deviceUtilization() {
        return probes.stream()
                .flatMapToDouble(probe -> probe.utilization().stream())
                .findFirst();
    }
}
