package dev.tensorgauge.report;

import dev.tensorgauge.internal.Container;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Units;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The machine and JVM of a run. */
public record Environment(
        @Nullable String cpu,
        int processors,
        String os,
        @Nullable Long memoryBytes,
        @Nullable Double containerCpuLimit,
        @Nullable Long containerMemoryLimitBytes,
        String jdk,
        List<String> jvmFlags,
        List<String> gc,
        long maxHeapBytes,
        @Nullable String tensorgauge) {
    // Any other property or agent option may hold a secret, whatever it is called.
    private static final Pattern HARMLESS_PROPERTY = Pattern.compile(
            "-D(tensorgauge\\.|jdk\\.incubator\\.|java\\.(awt|library|util)\\.|user\\.(language|country|timezone)|file\\.encoding).*");

    public Environment {
        jvmFlags = jvmFlags == null ? List.of() : List.copyOf(jvmFlags);
        gc = gc == null ? List.of() : List.copyOf(gc);
    }

    /** This JVM's. Values of system properties and agent options are left out of the flags. */
    public static Environment current() {
        return new Environment(
                Host.cpuModel(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name") + " " + System.getProperty("os.version") + " "
                        + System.getProperty("os.arch"),
                Host.memoryTotal(),
                Container.current().cpuLimit(),
                Container.current().memoryLimit(),
                System.getProperty("java.vendor") + " " + Runtime.version(),
                Jvm.flags().stream().map(Environment::withoutSecrets).toList(),
                ManagementFactory.getGarbageCollectorMXBeans().stream()
                        .map(GarbageCollectorMXBean::getName)
                        .toList(),
                Runtime.getRuntime().maxMemory(),
                Environment.class.getModule().isNamed()
                        ? Environment.class
                                .getModule()
                                .getDescriptor()
                                .rawVersion()
                                .orElse(null)
                        : Environment.class.getPackage().getImplementationVersion());
    }

    /** What is known, by name, for a page. */
    Map<String, String> facts() {
        Map<String, String> facts = new LinkedHashMap<>();
        BiConsumer<String, @Nullable Object> add =
                (name, value) -> Optional.ofNullable(value).ifPresent(known -> facts.put(name, known.toString()));
        add.accept("CPU", cpu);
        add.accept("Processors", processors);
        add.accept("CPU quota", containerCpuLimit);
        add.accept("Memory", memoryBytes == null ? null : Units.bytes((double) memoryBytes));
        add.accept(
                "Memory limit",
                containerMemoryLimitBytes == null ? null : Units.bytes((double) containerMemoryLimitBytes));
        add.accept("System", os);
        add.accept("JDK", jdk);
        add.accept("Collectors", gc.isEmpty() ? null : String.join(", ", gc));
        add.accept("Largest heap", Units.bytes((double) maxHeapBytes));
        add.accept("JVM flags", jvmFlags.isEmpty() ? null : String.join(" ", jvmFlags));
        add.accept("Tensorgauge", tensorgauge);
        return facts;
    }

    static String withoutSecrets(String flag) {
        boolean freeText = flag.matches("(?s)(-D|-javaagent|-agent|-XX:On).*")
                && !HARMLESS_PROPERTY.matcher(flag).matches();
        return freeText ? flag.replaceFirst("(?s)=.*", "=<hidden>") : flag;
    }

    @Override
    public String toString() {
        return (cpu == null ? "" : cpu + ", ") + processors + " processors"
                + (containerCpuLimit == null ? "" : ", CPU quota " + Units.number(containerCpuLimit))
                + (containerMemoryLimitBytes == null
                        ? ""
                        : ", memory limit " + Units.bytes((double) containerMemoryLimitBytes))
                + ", " + os + "\nJDK " + jdk + ", "
                + (gc.isEmpty()
                        ? "no GC"
                        : gc.get(0)
                                        .replaceFirst(" .*", "")
                                        .replace("Copy", "Serial")
                                        .replace("PS", "Parallel") + " GC")
                + ", heap " + Units.bytes((double) maxHeapBytes)
                + (jvmFlags.isEmpty() ? "" : ", flags " + String.join(" ", jvmFlags));
    }
}
