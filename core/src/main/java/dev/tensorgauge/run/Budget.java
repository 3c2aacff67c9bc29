package dev.tensorgauge.run;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Hard limits, such as {@code p99<50ms,rss<512MB}. The figures are {@code pN}, {@code median}, {@code mean} and
 * {@code max} (ns, us, ms, s); {@code rss} and {@code size} (B, KB, MB, GB, as powers of 1024); {@code loss} and
 * {@code accuracy} (% or a fraction); {@code cosine}; and {@code throughput} (samples a second). A percentile or the
 * mean is held to the upper end of its 95% interval if it is written as in {@code p99.high<50ms}.
 *
 * <p>A generator's time to first token, time per output token and gaps between chunks take the same statistics, as in
 * {@code ttft.p99<500ms,tpot.mean<40ms,gap.max<1s}. {@code goodput>} limits the rate of requests that keep to them.
 *
 * <p>With labelled data, {@code quality>0.8} limits the task's main metric, {@code quality.NAME>0.8} any other, and
 * {@code drop<1%} the share of the reference's quality that is lost. Those are undecided while their intervals span the limit.
 */
public final class Budget {
    private final List<Limit> limits;

    private Budget(List<Limit> limits) {
        this.limits = limits;
    }

    public static Budget parse(String text) {
        return new Budget(Arrays.stream(Require.named(text, "the budget").split("[,;]"))
                .filter(part -> !part.isBlank())
                .map(Limit::parse)
                .collect(Collectors.collectingAndThen(Collectors.toList(), limits -> Require.axis(limits, "limit"))));
    }

    /** Reads a size such as "512MB". */
    public static long parseBytes(String size) {
        return (long) Limit.parse("size<" + size).bound();
    }

    /** Both budgets at once. */
    public Budget and(Budget other) {
        return new Budget(
                Stream.concat(limits.stream(), other.limits.stream()).distinct().toList());
    }

    /** The same limits, with each percentile and the mean held to the upper end of its interval. */
    public Budget atIntervalEnds() {
        return new Budget(
                limits.stream().map(Limit::atItsIntervalEnd).distinct().toList());
    }

    /** Judges a row. A figure that was not measured, or a percentile from too few calls, never passes. */
    public BudgetCheck check(Result row) {
        if (!row.isOk()) {
            BudgetCheck.Outcome outcome =
                    row.status() == Status.FAILED ? BudgetCheck.Outcome.BROKEN : BudgetCheck.Outcome.UNDECIDED;
            return new BudgetCheck(outcome, List.of(row.status() + ": " + row.reason()), null);
        }
        OptionalDouble goodput = goodput(row);
        List<BudgetCheck> checks = new ArrayList<>(
                limits.stream().map(limit -> limit.check(row, goodput)).toList());
        if ((row.traffic() != null && !row.traffic().isClean())
                || (row.serving() != null && !row.serving().errors().isEmpty())) {
            checks.add(new BudgetCheck(
                    BudgetCheck.Outcome.BROKEN, List.of("overloaded, or not every request was served"), null));
        }
        return BudgetCheck.worstOf(checks);
    }

    /**
     * A generator's requests a second that each kept to every limit on time. Empty if there is no such limit, or the row
     * lacks a time that one is on.
     */
    public OptionalDouble goodput(Result row) {
        List<Limit> onTime =
                limits.stream().filter(limit -> limit.kind() == Limit.Kind.TIME).toList();
        RequestTimes times = row.serving() == null ? null : row.serving().times();
        Double samplesPerSecond = row.throughputSamplesPerSec();
        boolean lacksATime = row.generate() == null
                && onTime.stream()
                        .anyMatch(limit -> TokenTime.in(limit.figure()).isPresent());
        if (onTime.isEmpty() || times == null || times.latency().isEmpty() || samplesPerSecond == null || lacksATime) {
            return OptionalDouble.empty();
        }
        long good = IntStream.range(0, times.latency().size())
                .filter(request -> onTime.stream().allMatch(limit -> limit.admits(times, request)))
                .count();
        return OptionalDouble.of(samplesPerSecond * good / times.latency().size());
    }

    /** Whether a row's fastest call, size, accuracy and quality are within the limits, as they must be under any load. */
    public boolean admitsAtBest(Result row) {
        return limits.stream().allMatch(limit -> limit.admitsAtBest(row));
    }

    /** The fewest calls from which its percentiles can be judged. */
    public long callsNeeded() {
        return limits.stream().mapToLong(Limit::callsNeeded).max().orElseThrow();
    }

    /** What it limits, in lower case, such as "p99" and "quality.mrr". */
    public Set<String> figures() {
        return limits.stream().map(Limit::figure).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    public boolean limitsAccuracy() {
        return limits.stream().anyMatch(limit -> limit.kind() == Limit.Kind.ACCURACY);
    }

    /** The tightest limit on peak RSS. */
    public OptionalLong rssBytes() {
        return limits.stream()
                .filter(limit -> limit.figure().equals("rss"))
                .mapToLong(limit -> (long) limit.bound())
                .min();
    }

    /** The limits on latency alone, if there are any. */
    public Optional<Budget> latencyLimits() {
        List<Limit> onTime =
                limits.stream().filter(limit -> limit.kind() == Limit.Kind.TIME).toList();
        return onTime.isEmpty() ? Optional.empty() : Optional.of(new Budget(onTime));
    }

    @Override
    public String toString() {
        return limits.stream().map(Limit::text).collect(Collectors.joining(","));
    }
}
