package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.harness.worker.Worker;
import dev.tensorgauge.internal.Container;
import dev.tensorgauge.internal.Host;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The candidates that are loaded at the same time, each in a worker of its own. */
final class Group implements AutoCloseable {
    private static final int MOST_FORKS = 12;

    // A variant grows after its load, by its buffers and its garbage.
    private static final int HEADROOM = 2;
    private static final long NEGLIGIBLE_BYTES = 64L << 20;

    /** A candidate and its worker. */
    record Member(Candidate candidate, Worker worker) {}

    private final Run run;
    private final int fork;
    private final List<Member> members = new ArrayList<>();
    private long largestBytes;

    Group(Run run, int fork) {
        this.run = run;
        this.fork = fork;
    }

    List<Member> members() {
        return List.copyOf(members);
    }

    /** Whether memory has room for another as large as the largest so far. The kernel kills without asking. */
    boolean hasRoom() {
        long forks = members.stream()
                .filter(member -> member.candidate().forking().count() > 0)
                .count();
        return members.isEmpty()
                || (forks < MOST_FORKS && (largestBytes < NEGLIGIBLE_BYTES || HEADROOM * largestBytes < freeBytes()));
    }

    private long freeBytes() {
        if (!run.plan.conduct().hooks().isRealTime()) {
            return Long.MAX_VALUE;
        }
        Container container = Container.current();
        return Math.min(
                left(Host.memoryTotal(), Host.memoryUsed()), left(container.memoryLimit(), container.memoryUsed()));
    }

    private static long left(@Nullable Long limit, @Nullable Long used) {
        return limit == null || used == null ? Long.MAX_VALUE : limit - used;
    }

    void load(Candidate candidate) throws Failure {
        long before = freeBytes();
        Worker worker = run.start(candidate, candidate.forking().options(), fork);
        try {
            worker.call(new Command.Load(candidate.variant(), !members.isEmpty()));
        } catch (Failure failure) {
            worker.close();
            throw failure;
        } finally {
            worker.environment().ifPresent(run::measuredIn);
        }
        members.add(new Member(candidate, worker));
        largestBytes = Math.max(largestBytes, before - freeBytes());
    }

    void dropLost() {
        members.stream().map(Member::worker).filter(Worker::isLost).forEach(Worker::close);
        members.removeIf(member -> member.worker().isLost());
    }

    @Override
    public void close() {
        members.forEach(member -> member.worker().close());
    }
}
