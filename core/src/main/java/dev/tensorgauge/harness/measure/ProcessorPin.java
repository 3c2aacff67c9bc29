package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Host;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The thread on which a fork calls its model: whether it does the work alone, and where Linux runs it.
 *
 * <p>A thread tends to stay on its processor, and on a shared host one processor can be a third slower than the next
 * for seconds on end. Two forks that take turns meet the same noise only if they are on the same one.
 */
public final class ProcessorPin {
    private static final Path THREAD = Path.of("/proc/thread-self");

    // Three windows, which is as long as a steady warm-up has seen the compiler idle.
    private static final int MARKS = 4;

    // Ticks are hundredths of a second, and rounded: a few of them show nothing.
    private static final int LEAST_TICKS = 25;
    private static final int ROUNDING_TICKS = 3;

    // What a warm JVM's compiler and collector may take beside the model.
    private static final double BACKGROUND_SHARE = 0.02;

    private static final int TASKSET_SECONDS = 10;

    private record Usage(Host.Task thread, Host.Task process, long threadsStarted) {}

    private final Deque<Usage> marks = new ArrayDeque<>();
    private @Nullable String allowedBefore;

    /** Notes the CPU time so far. Call it on the thread itself, after each window of calls. */
    public void mark() {
        Host.Task thread = Host.task(THREAD);
        Host.Task process = Host.task(Path.of("/proc/self"));
        if (thread != null && process != null) {
            if (marks.size() == MARKS) {
                marks.removeFirst();
            }
            marks.addLast(new Usage(
                    thread, process, ManagementFactory.getThreadMXBean().getTotalStartedThreadCount()));
        }
    }

    /**
     * Its latest processor, if it has been seen to work alone. Any other model must be left free: threads and processes
     * that it starts would inherit the restriction, and run one at a time.
     */
    public @Nullable Integer processorIfAlone() {
        if (marks.isEmpty()) {
            return null;
        }
        Usage first = marks.getFirst();
        Usage last = marks.getLast();
        boolean startedAny = last.threadsStarted() > first.threadsStarted()
                || last.process().childTicks() > first.process().childTicks();
        long own = last.thread().ticks() - first.thread().ticks();
        long others = last.process().ticks() - first.process().ticks() - own;
        return !startedAny && own >= LEAST_TICKS && others <= ROUNDING_TICKS + BACKGROUND_SHARE * own
                ? last.thread().processor()
                : null;
    }

    /**
     * Keeps the current thread, and no other, on one processor. Java 17 has no call for that, so it takes a program.
     *
     * @return why that could not be done, or null
     */
    public @Nullable String keepTo(int processor) throws InterruptedException {
        allowedBefore = Host.allowedProcessors();
        return allow(String.valueOf(processor));
    }

    /** Frees the thread when its row ends, since the next row may not work alone. */
    void release() throws InterruptedException {
        marks.clear();
        if (allowedBefore != null) {
            allow(allowedBefore);
            allowedBefore = null;
        }
    }

    private static @Nullable String allow(String processors) throws InterruptedException {
        try {
            String thread = String.valueOf(Files.readSymbolicLink(THREAD).getFileName());
            Process taskset = new ProcessBuilder("taskset", "-p", "-c", processors, thread)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            if (!taskset.waitFor(TASKSET_SECONDS, TimeUnit.SECONDS)) {
                taskset.destroyForcibly();
                return "taskset did not answer";
            }
            return taskset.exitValue() == 0 ? null : "taskset ended with exit code " + taskset.exitValue();
        } catch (IOException absent) {
            return "taskset could not be run";
        }
    }
}
