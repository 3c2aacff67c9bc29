package dev.tensorgauge.run;

import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Confidence;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Samples;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One clause of a {@link Budget}. The bound is in milliseconds, bytes, or plain numbers.
 *
 * @param atIntervalEnd whether the upper end of the figure's interval must be within the bound too
 */
record Limit(
        String text, String figure, Kind kind, boolean upper, boolean inclusive, double bound, boolean atIntervalEnd) {
    enum Kind {
        TIME,
        BYTES,
        ACCURACY,
        QUALITY,
        RATE
    }

    private static final String HIGH = ".high";
    private static final Pattern CLAUSE = Pattern.compile(
            "(quality\\.[a-z][\\w@.-]*|(?:(?:ttft|tpot|gap)\\.)?(?:[a-z]+|p\\d+(?:\\.\\d+)?))([<>])(=?)(\\d*\\.?\\d+)([a-z\u00b5%/]*)");
    private static final Map<Kind, Map<String, Double>> UNITS = Map.of(
            Kind.TIME, Map.of("ns", 1e-6, "us", 1e-3, "\u00b5s", 1e-3, "ms", 1.0, "s", 1e3),
            Kind.BYTES,
                    Map.of(
                            "b", 1.0, "kb", 0x1p10, "kib", 0x1p10, "mb", 0x1p20, "mib", 0x1p20, "m", 0x1p20, "gb",
                            0x1p30, "gib", 0x1p30, "g", 0x1p30),
            Kind.ACCURACY, Map.of("", 1.0, "%", 0.01),
            Kind.QUALITY, Map.of("", 1.0, "%", 0.01),
            Kind.RATE, Map.of("", 1.0, "/s", 1.0));

    static Limit parse(String written) {
        String text = written.replaceAll("\\s", "");
        String lowerCase = text.toLowerCase(Locale.ROOT);
        Matcher clause = CLAUSE.matcher(lowerCase.replace(HIGH + "<", "<"));
        if (!clause.matches()) {
            throw refusal(text, "is not a limit; write it like p99<50ms or rss<512MB");
        }
        String figure = clause.group(1).startsWith("quality")
                ? clause.group(1)
                : clause.group(1)
                        .replaceFirst("median$", "p50")
                        .replaceFirst("p100$", "max")
                        .replaceFirst("^memory$", "rss");
        Kind kind = kindOf(figure, text);
        Double unit = Objects.requireNonNull(UNITS.get(kind)).get(clause.group(5));
        if (unit == null) {
            throw refusal(
                    text,
                    "needs a unit that fits: "
                            + switch (kind) {
                                case TIME -> "ns, us, ms or s";
                                case BYTES -> "B, KB, MB or GB";
                                case ACCURACY, QUALITY -> "% or none";
                                case RATE -> "/s or none";
                            });
        }
        boolean upper = !Set.of("accuracy", "cosine", "throughput", "goodput").contains(figure)
                && !figure.startsWith("quality");
        if (upper != clause.group(2).equals("<")) {
            throw refusal(text, "points the wrong way; use " + figure + (upper ? "<" : ">"));
        }
        double bound = Double.parseDouble(clause.group(4)) * unit;
        // A metric of the user's own may have any range.
        boolean isAShare = kind == Kind.ACCURACY || figure.matches("quality|drop");
        if (isAShare && clause.group(5).isEmpty() && bound > 1) {
            throw refusal(text, "is over 1; add % if it is a percentage");
        }
        Require.positive(bound, "the limit in " + text);
        Limit limit = new Limit(
                text,
                figure,
                kind,
                upper,
                !clause.group(3).isEmpty(),
                bound,
                kind != Kind.QUALITY && lowerCase.contains(HIGH + "<"));
        if (limit.atIntervalEnd && !limit.hasInterval()) {
            throw refusal(
                    text,
                    "asks for the end of an interval, which only a percentile or the mean has; leave out " + HIGH);
        }
        return limit;
    }

    private boolean hasInterval() {
        return statistic().equals("mean") || (isPercentile() && percentile() > 0);
    }

    Limit atItsIntervalEnd() {
        return atIntervalEnd || !hasInterval() ? this : parse(text.replace("<", HIGH + "<"));
    }

    private static Kind kindOf(String figure, String text) {
        if (figure.matches("((ttft|tpot|gap)\\.)?(p\\d{1,2}(\\.\\d+)?|mean|max)")) {
            return Kind.TIME;
        }
        if (figure.matches("drop|quality(\\..+)?")) {
            return Kind.QUALITY;
        }
        return switch (figure) {
            case "rss", "size" -> Kind.BYTES;
            case "loss", "accuracy", "cosine" -> Kind.ACCURACY;
            case "throughput", "goodput" -> Kind.RATE;
            default ->
                throw refusal(
                        text,
                        "names no known figure; use p0 to p100, mean or max, alone or after ttft., tpot. or gap.; or rss, size, quality, quality.NAME, drop, loss, accuracy, cosine, throughput or goodput");
        };
    }

    private static IllegalArgumentException refusal(String text, String why) {
        return new IllegalArgumentException("budget '" + text + "' " + why);
    }

    /** A request has many gaps, so those are counted when they are judged. */
    long callsNeeded() {
        return TokenTime.in(figure).equals(Optional.of(TokenTime.GAP)) ? 1 : valuesNeeded();
    }

    private long valuesNeeded() {
        if (!atIntervalEnd) {
            return isPercentile() ? Intervals.samplesToBound(percentile()) : 1;
        }
        // The interval leaves 2.5% above its end, and stays open until the slowest call is that sure a bound.
        return isPercentile() ? Math.max(2, (long) Math.ceil(Math.log(0.025) / Math.log(percentile() / 100))) : 2;
    }

    BudgetCheck check(Result row, OptionalDouble goodput) {
        if (kind == Kind.QUALITY) {
            return new QualityLimit(this).check(row.quality());
        }
        Double value = figure.equals("goodput") ? Optionals.boxed(goodput) : valueIn(row);
        if (value == null) {
            return new BudgetCheck(
                    BudgetCheck.Outcome.UNDECIDED,
                    List.of(text + " can't be judged: " + figure + " was not measured"),
                    null);
        }
        if ((kind == Kind.TIME || kind == Kind.RATE) && !row.doubts().isEmpty()) {
            return new BudgetCheck(
                    BudgetCheck.Outcome.UNDECIDED,
                    List.of(text + " can't be judged from times that are in doubt"),
                    null);
        }
        double ratio = upper ? value / bound : bound / value;
        if (!((upper ? value < bound : value > bound) || (inclusive && value == bound))) {
            if (figure.equals("rss")
                    && row.memory() != null
                    && Memory.PROCESS.equals(row.memory().rssScope())) {
                return new BudgetCheck(
                        BudgetCheck.Outcome.UNDECIDED,
                        List.of(text + " can't be judged from the whole process's " + show(value) + "; use forks"),
                        ratio);
            }
            return new BudgetCheck(
                    BudgetCheck.Outcome.BROKEN, List.of(figure + " of " + show(value) + " breaks " + text), ratio);
        }
        // The samples of one batch end together, so they count as one.
        long calls = Objects.requireNonNullElse(row.iterations(), 0L)
                / (row.traffic() != null && row.traffic().batched() ? row.batchSize() : 1);
        calls = tokenStats(row).map(LatencyStats::count).orElse(calls);
        if (calls < valuesNeeded()) {
            return new BudgetCheck(
                    BudgetCheck.Outcome.UNDECIDED,
                    List.of(text + " can't be judged from " + calls + (figure.startsWith("gap.") ? " gaps" : " calls")
                            + "; it needs " + valuesNeeded()),
                    ratio);
        }
        Double end = atIntervalEnd ? intervalIn(row).high() : value;
        if (atIntervalEnd && (end == null || end > bound)) {
            return new BudgetCheck(
                    BudgetCheck.Outcome.UNDECIDED,
                    List.of(figure + " of " + show(value) + " may be " + (end == null ? "higher" : "up to " + show(end))
                            + ", so " + text + " is not shown; measure for longer"),
                    ratio);
        }
        return new BudgetCheck(BudgetCheck.Outcome.MET, List.of(), ratio);
    }

    /** Whether one request kept to it, if it is a limit on time. A time that was not measured never does. */
    boolean admits(RequestTimes times, int request) {
        Optional<TokenTime> time = TokenTime.in(figure);
        long nanos = time.map(each -> each.ofEachRequest(times))
                .orElse(times.latency())
                .get(request);
        // A reply of one chunk has nothing after its first token that could be late.
        return nanos < 0
                ? times.firstToken().get(request) >= 0
                : nanos / 1e6 < bound || (inclusive && nanos / 1e6 == bound);
    }

    private Optional<LatencyStats> tokenStats(Result row) {
        return TokenTime.in(figure).flatMap(time -> time.stats(row));
    }

    private Interval intervalIn(Result row) {
        Optional<LatencyStats> stats = tokenStats(row);
        if (stats.isPresent()) {
            double[] series = TokenTime.in(figure).orElseThrow().seriesMs(row);
            return isPercentile()
                    ? Intervals.ofPercentileRank(series, percentile())
                            .map(rank -> stats.get().percentile(rank).toNanos() / 1e6)
                    : Intervals.ofMean(series);
        }
        Confidence confidence = row.confidence();
        Samples samples = row.samples();
        if (confidence == null || samples == null) {
            return Interval.UNBOUNDED;
        }
        return switch (figure) {
            case "mean" -> confidence.meanMs();
            case "p50" -> confidence.medianMs();
            case "p95" -> confidence.p95Ms();
            case "p99" -> confidence.p99Ms();
            default -> Intervals.ofPercentile(samples.durationsMs(), percentile());
        };
    }

    boolean admitsAtBest(Result row) {
        if (TokenTime.in(figure).isPresent()) {
            return tokenStats(row)
                    .filter(stats -> stats.min().toNanos() / 1e6 <= bound)
                    .isPresent();
        }
        if (kind == Kind.TIME) {
            return row.latencyMs() != null && row.latencyMs().min() <= bound;
        }
        return figure.equals("rss") || check(row, OptionalDouble.empty()).outcome() != BudgetCheck.Outcome.BROKEN;
    }

    private boolean isPercentile() {
        return statistic().startsWith("p");
    }

    /** The figure, without the time that it is of. */
    private String statistic() {
        return TokenTime.in(figure).isPresent() ? figure.substring(figure.indexOf('.') + 1) : figure;
    }

    private double percentile() {
        return Double.parseDouble(statistic().substring(1));
    }

    private @Nullable Double valueIn(Result row) {
        if (TokenTime.in(figure).isPresent()) {
            return tokenStats(row)
                    .map(stats -> isPercentile()
                            ? stats.percentile(percentile())
                            : statistic().equals("max") ? stats.max() : stats.mean())
                    .map(time -> time.toNanos() / 1e6)
                    .orElse(null);
        }
        Optional<Latency> latency = Optional.ofNullable(row.latencyMs());
        Optional<Memory> memory = Optional.ofNullable(row.memory());
        Optional<Accuracy> accuracy = Optional.ofNullable(row.accuracy());
        Optional<Double> value =
                switch (figure) {
                    case "mean" -> latency.map(Latency::mean);
                    case "max" -> latency.map(Latency::max);
                    case "rss" -> memory.map(Memory::peakRssBytes).map(Long::doubleValue);
                    case "size" -> memory.map(Memory::weightsBytes).map(Long::doubleValue);
                    case "loss" -> accuracy.map(Accuracy::loss);
                    case "accuracy" -> accuracy.map(Accuracy::loss).map(loss -> Math.max(0, 1 - loss));
                    case "cosine" ->
                        accuracy.filter(each -> each.loss() != null)
                                .flatMap(each -> Stream.of(each.cosineSimilarity(), each.batchedCosineSimilarity())
                                        .filter(Objects::nonNull)
                                        .min(Double::compare));
                    case "throughput" -> Optional.ofNullable(row.throughputSamplesPerSec());
                    default -> row.percentileMs(percentile()).stream().boxed().findFirst();
                };
        return value.orElse(null);
    }

    String show(double value) {
        return switch (kind) {
            case TIME -> Units.millis(value);
            case BYTES -> Units.bytes(value);
            case ACCURACY ->
                figure.equals("cosine") ? Units.format("%.6f", value) : Units.format("%.3f%%", 100 * value);
            case QUALITY -> upper ? Units.format("%.2f%%", 100 * value) : Units.format("%.4f", value);
            case RATE -> Units.number(value) + "/s";
        };
    }
}
