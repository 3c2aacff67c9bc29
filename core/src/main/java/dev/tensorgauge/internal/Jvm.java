package dev.tensorgauge.internal;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the running JVM tells about itself. */
public final class Jvm {
    /** What a counter reads where the JVM has none. */
    public static final long ABSENT = -1;

    /** The environment variables whose contents a JVM counts among its {@link #flags}. */
    public static final List<String> FLAG_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private static final @Nullable CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();
    private static final @Nullable ThreadMXBean THREADS =
            ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads
                            && threads.isThreadAllocatedMemorySupported()
                    ? threads
                    : null;
    private static final @Nullable MethodHandle TOTAL_ALLOCATED = findTotalAllocated();

    // ZGC and Shenandoah count concurrent cycles in beans of their own, and those stop nobody.
    private static final GarbageCollectorMXBean[] PAUSING_COLLECTORS =
            ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .filter(collector -> !collector.getName().contains("Cycles"))
                    .toArray(GarbageCollectorMXBean[]::new);

    // ZGC maps its heap as shared memory, which the kernel doesn't count as the process's private data.
    private static final class Collector {
        static final boolean HEAP_IS_PRIVATE = !optionIs("UseZGC", "true");
        static final boolean HAS_GENERATIONS = Runtime.version().feature() >= 24 || optionIs("ZGenerational", "true");
    }

    private Jvm() {}

    // Not in Java 17's first releases, so it can't be linked against.
    private static @Nullable MethodHandle findTotalAllocated() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(ThreadMXBean.class, "getTotalThreadAllocatedBytes", MethodType.methodType(long.class));
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** Heap bytes that all threads have allocated so far, or {@link #ABSENT}. */
    public static long allocatedBytes() {
        if (THREADS == null || TOTAL_ALLOCATED == null) {
            return ABSENT;
        }
        try {
            return (long) TOTAL_ALLOCATED.invokeExact(THREADS);
        } catch (Throwable unsupported) {
            return ABSENT;
        }
    }

    /** Heap bytes that this thread has allocated so far; {@link #ABSENT} on a virtual thread. */
    public static long allocatedBytesOnThisThread() {
        return THREADS == null ? ABSENT : THREADS.getCurrentThreadAllocatedBytes();
    }

    /** Time in finished compilations, or {@link #ABSENT}. */
    public static long compileMillis() {
        return COMPILER != null && COMPILER.isCompilationTimeMonitoringSupported()
                ? COMPILER.getTotalCompilationTime()
                : ABSENT;
    }

    /** The CPU time of all threads so far, or {@link #ABSENT}. */
    public static long processCpuNanos() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.OperatingSystemMXBean system
                ? system.getProcessCpuTime()
                : ABSENT;
    }

    public static long gcPauses() {
        long count = 0;
        for (GarbageCollectorMXBean collector : PAUSING_COLLECTORS) {
            count += Math.max(0, collector.getCollectionCount());
        }
        return count;
    }

    public static long gcPauseMillis() {
        return Arrays.stream(PAUSING_COLLECTORS)
                .mapToLong(collector -> Math.max(0, collector.getCollectionTime()))
                .sum();
    }

    /**
     * Private memory outside the JVM's pools, on Linux. Committed rather than resident, since RSS also rises whenever
     * the heap first touches a page that it already had.
     */
    public static @Nullable Long nativeCommittedBytes(Host.Resident resident, MemoryUsage heap, MemoryUsage nonHeap) {
        return resident.privateData() == null
                ? null
                : resident.privateData()
                        - (Collector.HEAP_IS_PRIVATE ? heap.getCommitted() : 0)
                        - nonHeap.getCommitted();
    }

    /** The same now, less the threads' stacks. */
    public static @Nullable Long nativeCommittedBytes() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        Long all = nativeCommittedBytes(Host.resident(), memory.getHeapMemoryUsage(), memory.getNonHeapMemoryUsage());
        return all == null ? null : all - Host.threadStackBytes();
    }

    /** The most native memory that so much compiling may leave taken. The JIT keeps its scratch space for a while. */
    public static long mostBytesOfTheJit(long compileMillis) {
        return Math.min(128L << 20, Math.max(0, compileMillis) * (32L << 10));
    }

    public static Set<String> heapPools() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getName)
                .collect(Collectors.toSet());
    }

    /** ZGC did, until it had generations. */
    static boolean mapsItsHeapSeveralTimes() {
        return !Collector.HEAP_IS_PRIVATE && !Collector.HAS_GENERATIONS;
    }

    /** A counter's rise, or null if either reading is {@link #ABSENT}. */
    public static @Nullable Long rise(long before, long after) {
        return before == ABSENT || after == ABSENT ? null : Math.max(0, after - before);
    }

    public static List<String> flags() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    /** The value of a HotSpot option, if this JVM has it. */
    public static Optional<String> option(String name) {
        try {
            return Optional.ofNullable(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class))
                    .map(hotspot -> hotspot.getVMOption(name).getValue());
        } catch (IllegalArgumentException unknown) {
            return Optional.empty();
        }
    }

    public static boolean optionIs(String name, String value) {
        return option(name).filter(value::equals).isPresent();
    }

    /** The flag that keeps the optimizing compiler off, if one does. */
    public static Optional<String> flagThatStopsC2() {
        if (optionIs("UseCompiler", "false")) {
            return Optional.of("-Xint");
        }
        if (optionIs("CompilationMode", "quick-only")) {
            return Optional.of("-XX:CompilationMode=quick-only");
        }
        return option("TieredStopAtLevel")
                .filter(level -> optionIs("TieredCompilation", "true") && Integer.parseInt(level) < 4)
                .map(level -> "-XX:TieredStopAtLevel=" + level);
    }
}
