package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Container;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryUsage;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads every memory figure that this platform has, from the JVM's beans and the kernel's files. */
final class MemoryReader {

    private static final long UNCOMMIT_NANOS = 1_000_000_000L;

    private final List<DeviceProbe> probes;
    private final MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    private final List<BufferPoolMXBean> bufferPools = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);

    private long lastCommitted;
    private long settlesAt = System.nanoTime();

    MemoryReader(List<DeviceProbe> probes) {
        this.probes = List.copyOf(probes);
    }

    /** The figures that go up and down. */
    Map<MemoryFigure, Long> levels() {
        Map<MemoryFigure, Long> figures = new EnumMap<>(MemoryFigure.class);
        MemoryUsage heap = memory.getHeapMemoryUsage();
        MemoryUsage nonHeap = memory.getNonHeapMemoryUsage();
        Host.Resident resident = Host.resident();
        figures.put(MemoryFigure.HEAP_USED, heap.getUsed());
        figures.put(MemoryFigure.HEAP_COMMITTED, heap.getCommitted());
        figures.put(MemoryFigure.NON_HEAP_USED, nonHeap.getUsed());
        for (BufferPoolMXBean pool : bufferPools) {
            figures.merge(
                    pool.getName().equals("direct") ? MemoryFigure.DIRECT_BUFFERS : MemoryFigure.MAPPED_BUFFERS,
                    Math.max(0, pool.getMemoryUsed()),
                    Long::sum);
        }
        put(figures, MemoryFigure.RSS, resident.total());
        put(figures, MemoryFigure.RSS_ANONYMOUS, resident.anonymous());
        put(figures, MemoryFigure.RSS_FILE_BACKED, resident.fileBacked());
        Long outsidePools = Jvm.nativeCommittedBytes(resident, heap, nonHeap);
        if (heapHasSettledAt(heap.getCommitted())) {
            put(figures, MemoryFigure.NATIVE_COMMITTED, outsidePools);
        }
        if (ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.OperatingSystemMXBean system) {
            put(figures, MemoryFigure.PROCESS_COMMITTED, system.getCommittedVirtualMemorySize());
        }
        for (DeviceProbe probe : probes) {
            probe.hostBytes().ifPresent(bytes -> figures.merge(MemoryFigure.BACKEND_HOST, bytes, Long::sum));
            probe.deviceBytes().ifPresent(bytes -> figures.merge(MemoryFigure.BACKEND_DEVICE, bytes, Long::sum));
            probe.deviceUsedBytes().ifPresent(bytes -> figures.merge(MemoryFigure.DEVICE_USED, bytes, Long::sum));
        }
        return figures;
    }

    /** G1 counts the heap as shrunk before it has given the pages back, and until then they would pass for native memory. */
    private synchronized boolean heapHasSettledAt(long committed) {
        long now = System.nanoTime();
        if (committed < lastCommitted) {
            settlesAt = now + UNCOMMIT_NANOS;
        }
        lastCommitted = committed;
        return now - settlesAt >= 0 && memory.getHeapMemoryUsage().getCommitted() == committed;
    }

    Map<MemoryFigure, Long> all() {
        Map<MemoryFigure, Long> figures = levels();
        put(figures, MemoryFigure.CONTAINER_LIMIT, Container.current().memoryLimit());
        put(figures, MemoryFigure.ALLOCATED, Jvm.allocatedBytes());
        put(figures, MemoryFigure.GC_COUNT, Jvm.gcPauses());
        put(figures, MemoryFigure.GC_MILLIS, Jvm.gcPauseMillis());
        return figures;
    }

    private static void put(Map<MemoryFigure, Long> figures, MemoryFigure figure, @Nullable Long value) {
        if (value != null && value >= 0) {
            figures.put(figure, value);
        }
    }
}
