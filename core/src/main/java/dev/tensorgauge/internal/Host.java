package dev.tensorgauge.internal;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Linux tells about the machine and this process. Elsewhere, every answer is null. */
public final class Host {
    private static final Pattern AT_WORK =
            Pattern.compile("\\d+ \\((?!C[12] Compiler|GC |G1 |Z[A-Z]|Shenandoah).*\\) R ");

    private static final Pattern ANONYMOUS_MAPPING =
            Pattern.compile("(?m)^(\\p{XDigit}+)-(\\p{XDigit}+) (\\S+) 0+ 00:00 0 *$");
    private static final long USUAL_STACK_BYTES = 8L << 20;
    private static final long LARGEST_GUARD_BYTES = 64L << 10;

    private Host() {}

    public static @Nullable String cpuModel() {
        String model = field(read(Path.of("/proc/cpuinfo")), "model name");
        return model != null ? model : System.getenv("PROCESSOR_IDENTIFIER");
    }

    /**
     * The resident set in bytes; {@code peak} is the kernel's own high-water mark, and private data need not be
     * resident.
     */
    public record Resident(
            @Nullable Long total,
            @Nullable Long anonymous,
            @Nullable Long fileBacked,
            @Nullable Long peak,
            @Nullable Long privateData) {}

    public static Resident resident() {
        String status = read(Path.of("/proc/self/status"));
        Long anonymous = kilobytes(status, "RssAnon");
        Long fileBacked = kilobytes(status, "RssFile");
        if (!Jvm.mapsItsHeapSeveralTimes()) {
            return new Resident(
                    kilobytes(status, "VmRSS"),
                    anonymous,
                    fileBacked,
                    kilobytes(status, "VmHWM"),
                    kilobytes(status, "VmData"));
        }
        // The kernel counts a page once for each mapping, in its peak too. Only the proportional figure counts it once
        // in all.
        Long heap = kilobytes(read(Path.of("/proc/self/smaps_rollup")), "Pss_Shmem");
        Long total = anonymous == null || fileBacked == null || heap == null
                ? null
                : Long.valueOf(anonymous + fileBacked + heap);
        return new Resident(total, anonymous, fileBacked, null, kilobytes(status, "VmData"));
    }

    /** The address space of the threads' stacks, which is private data though little of it is ever touched. */
    static long threadStackBytes() {
        return threadStackBytes(read(Path.of("/proc/self/maps")), read(Path.of("/proc/self/limits")));
    }

    /** A stack is a writable mapping just above a small guard. One that has merged with the next is cut to the usual size. */
    static long threadStackBytes(String maps, String limits) {
        String limit = requireNonNullElse(field(limits, "Max stack size"), "").replaceFirst("\\s.*", "");
        long usual = limit.matches("\\d{1,18}") ? Long.parseLong(limit) : USUAL_STACK_BYTES;
        long total = 0;
        long guardEnd = -1;
        for (Matcher mapping = ANONYMOUS_MAPPING.matcher(maps); mapping.find(); ) {
            long from = Long.parseUnsignedLong(mapping.group(1), 16);
            long to = Long.parseUnsignedLong(mapping.group(2), 16);
            total += from == guardEnd && mapping.group(3).equals("rw-p") ? Math.min(usual, to - from) : 0;
            guardEnd = mapping.group(3).equals("---p") && to - from <= LARGEST_GUARD_BYTES ? to : -1;
        }
        return total;
    }

    /** The machine's cores, without their further hardware threads. */
    public static @Nullable Integer physicalCores() {
        long cores = Stream.of(read(Path.of("/proc/cpuinfo")).split("\n\n", -1))
                .filter(processor -> field(processor, "core id") != null)
                .map(processor -> field(processor, "physical id") + " " + field(processor, "core id"))
                .distinct()
                .count();
        return cores == 0 ? null : (int) cores;
    }

    /** Memory in use on the whole machine, not counting caches that the kernel would give up. */
    public static @Nullable Long memoryUsed() {
        String info = read(Path.of("/proc/meminfo"));
        Long total = memoryTotal();
        Long available = kilobytes(info, "MemAvailable");
        return total == null || available == null ? null : total - available;
    }

    public static @Nullable Long memoryTotal() {
        return kilobytes(read(Path.of("/proc/meminfo")), "MemTotal");
    }

    /** Scheduler ticks since boot, over all processors; stolen ones went to another guest of the hypervisor. */
    public record Ticks(long total, long stolen) {}

    public static @Nullable Ticks ticks() {
        String line = field(read(Path.of("/proc/stat")), "cpu");
        if (line == null) {
            return null;
        }
        long[] ticks = Arrays.stream(line.split(" +"))
                .limit(8)
                .mapToLong(Long::parseLong)
                .toArray();
        return ticks.length < 8 ? null : new Ticks(Arrays.stream(ticks).sum(), ticks[7]);
    }

    /** A process or a thread: its CPU time, that of the children that it has waited for, and where it last ran. */
    public record Task(long ticks, long childTicks, int processor) {}

    /** From a folder such as {@code /proc/self}. */
    public static @Nullable Task task(Path folder) {
        String stat = read(folder.resolve("stat"));
        // The name may hold spaces and brackets. After it, fields[0] is what proc(5) numbers 3.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        IntToLongFunction numbered = number -> Long.parseLong(fields[number - 3]);
        return fields.length <= 39 - 3
                ? null
                : new Task(
                        numbered.applyAsLong(14) + numbered.applyAsLong(15),
                        numbered.applyAsLong(16) + numbered.applyAsLong(17),
                        (int) numbered.applyAsLong(39));
    }

    /** How long the current thread has been ready to run, with no processor free for it. */
    public static @Nullable Long nanosWaitingToRun() {
        String[] fields = read(Path.of("/proc/thread-self/schedstat")).split(" ", -1);
        return fields.length < 2 ? null : Long.valueOf(fields[1]);
    }

    /** How long the current thread has run, or waited to; null where that is unknown. */
    public static @Nullable Long nanosAwake() {
        String[] fields = read(Path.of("/proc/thread-self/schedstat")).split(" ", -1);
        return fields.length < 2 ? null : Long.valueOf(Long.parseLong(fields[0]) + Long.parseLong(fields[1]));
    }

    /** The processors that the current thread may run on, such as "0-3". */
    public static @Nullable String allowedProcessors() {
        return field(read(Path.of("/proc/thread-self/status")), "Cpus_allowed_list");
    }

    /** How many of this process's threads are running or ready to, the current one too, but not the JIT's or the GC's. */
    public static long threadsAtWork() {
        String[] threads = new File("/proc/self/task").list();
        return Stream.ofNullable(threads)
                .flatMap(Stream::of)
                .filter(thread -> AT_WORK.matcher(read(Path.of("/proc/self/task", thread, "stat")))
                        .lookingAt())
                .count();
    }

    private static @Nullable Long kilobytes(String text, String name) {
        String value = field(text, name);
        return value == null
                ? null
                : 1024 * Long.parseLong(value.replace("kB", "").strip());
    }

    /** The rest of the line that starts with a name, as in "name: value" and "name value". */
    static @Nullable String field(String text, String name) {
        for (int at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
            int end = text.indexOf('\n', at);
            String rest = text.substring(at + name.length(), end < 0 ? text.length() : end);
            if ((at == 0 || text.charAt(at - 1) == '\n') && !rest.isEmpty() && " \t:".indexOf(rest.charAt(0)) >= 0) {
                return rest.substring(rest.stripLeading().startsWith(":") ? rest.indexOf(':') + 1 : 0)
                        .strip();
            }
        }
        return null;
    }

    /** A kernel file's text, or nothing where this system lacks it. */
    static String read(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1).strip();
        } catch (IOException absent) {
            return "";
        }
    }
}
