package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.Latency;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds where a call's time goes, in calls of its own, since a timer on each op would disturb latency. */
final class BreakdownPass {
    private static final int MOST_CALLS = 9;
    private static final long ENOUGH_NANOS = 300_000_000L;
    private static final double MOST_EXCESS = 1.1;
    private static final Pattern LAYER = Pattern.compile("layers\\.\\d+");

    private BreakdownPass() {}

    /** The ops of the call whose total was the median; empty for a model that can't look inside itself. */
    static List<OpTime> run(Caller<?> caller, Pulse pulse) throws Exception {
        List<List<OpTime>> calls = new ArrayList<>();
        long spent = 0;
        while (calls.size() < MOST_CALLS && spent < ENOUGH_NANOS) {
            List<OpTime> ops = caller.profile();
            pulse.beat();
            if (ops.isEmpty()) {
                return ops;
            }
            calls.add(ops);
            spent += nanos(ops);
        }
        calls.sort(Comparator.comparingLong(BreakdownPass::nanos));
        return calls.get((calls.size() - 1) / 2);
    }

    /**
     * A warning, if the ops add up to more than the row's calls took. A device waits at each timer, which slows every
     * call; on the host it takes a disturbance, which is told from the usual noise by the row's tail.
     */
    static List<String> doubts(List<OpTime> ops, Latency latency, boolean onDevice) {
        double timedMs = nanos(ops) / 1e6;
        double usualMs = onDevice ? latency.mean() : Math.max(latency.mean(), latency.p95());
        return timedMs <= MOST_EXCESS * usualMs
                ? List.of()
                : List.of(Units.format(
                        "with a timer on each op a call took %.1f times as long, so the breakdown's times are too high; trust its order",
                        timedMs / latency.mean()));
    }

    static Breakdown summarize(List<OpTime> ops, @Nullable DeviceLimits limits, @Nullable GenerateTimes generation) {
        Double decodeShare = limits == null || generation == null || generation.tokenGaps() == null
                ? null
                : limits.matrixBytes()
                        / limits.readGbPerSec()
                        / generation.tokenGaps().median().toNanos();
        return new Breakdown(
                ops.stream().allMatch(op -> op.role() == Role.OTHER)
                        ? List.of()
                        : parts(ops, op -> op.role().toString()),
                parts(ops, BreakdownPass::layerOf),
                parts(ops, OpTime::kind),
                limits,
                decodeShare);
    }

    static Duration gemm(List<OpTime> ops, Role role) {
        return Duration.ofNanos(
                nanos(ops.stream().filter(op -> op.gemm() && op.role() == role).toList()));
    }

    private static String layerOf(OpTime op) {
        Matcher layer = LAYER.matcher(op.scope());
        return layer.lookingAt() ? layer.group() : op.scope().replaceFirst("\\..*", "");
    }

    private static List<Breakdown.Part> parts(List<OpTime> ops, Function<OpTime, String> name) {
        long total = Math.max(1, nanos(ops));
        List<Breakdown.Part> parts = new ArrayList<>();
        ops.stream()
                .collect(Collectors.groupingBy(name, LinkedHashMap::new, Collectors.toList()))
                .forEach((part, own) -> {
                    double nanos = (double) nanos(own);
                    long flops = own.stream().mapToLong(OpTime::flops).sum();
                    long bytes = own.stream().mapToLong(OpTime::bytes).sum();
                    parts.add(new Breakdown.Part(
                            part,
                            nanos / 1e6,
                            nanos / total,
                            nanos == 0 || bytes == 0 ? null : flops / nanos,
                            nanos == 0 || bytes == 0 ? null : bytes / nanos));
                });
        return parts;
    }

    private static long nanos(List<OpTime> ops) {
        return ops.stream().mapToLong(OpTime::nanos).sum();
    }
}
