package dev.tensorgauge.run;

import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Result;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A time of a generator's that a budget can limit, as in "ttft.p99". */
enum TokenTime {
    /** Time to first token. */
    TTFT,
    /** A request's time for each output token after its first. */
    TPOT,
    /** Between two chunks. */
    GAP;

    /** The one that a figure is of, if any. */
    static Optional<TokenTime> in(String figure) {
        return Stream.of(values())
                .filter(time -> figure.startsWith(time.name().toLowerCase(Locale.ROOT) + "."))
                .findFirst();
    }

    Optional<LatencyStats> stats(Result row) {
        return Optional.ofNullable(row.generate()).map(times -> switch (this) {
            case TTFT -> times.timeToFirstToken();
            case TPOT -> times.timePerOutputToken();
            case GAP -> times.tokenGaps();
        });
    }

    /** For a gap, each request's longest. */
    List<Long> ofEachRequest(RequestTimes times) {
        return switch (this) {
            case TTFT -> times.firstToken();
            case TPOT -> times.perToken();
            case GAP -> times.longestGap();
        };
    }

    /** In order, as an interval needs them. */
    double[] seriesMs(Result row) {
        RequestTimes times = row.serving() == null ? null : row.serving().times();
        if (times == null) {
            return new double[0];
        }
        return (this == GAP ? times.gap() : ofEachRequest(times))
                .stream()
                        .filter(nanos -> nanos >= 0)
                        .mapToDouble(nanos -> nanos / 1e6)
                        .toArray();
    }
}
