package dev.tensorgauge.report;

import dev.tensorgauge.internal.Longs;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A generator's requests in the order that they ended, in nanoseconds; evenly thinned if they were many. The first four
 * lists have an entry for each, which is -1 where it had too few chunks for that time.
 *
 * @param gap the gaps between chunks, one request's after another's, and thinned apart from the rest
 */
public record RequestTimes(
        List<Long> latency, List<Long> firstToken, List<Long> perToken, List<Long> longestGap, List<Long> gap) {
    public RequestTimes {
        latency = Longs.copyOf(latency);
        firstToken = Longs.copyOf(firstToken);
        perToken = Longs.copyOf(perToken);
        longestGap = Longs.copyOf(longestGap);
        gap = Longs.copyOf(gap);
        if (Stream.of(latency, firstToken, perToken, longestGap)
                        .map(List::size)
                        .distinct()
                        .count()
                > 1) {
            throw new IllegalArgumentException("the lists of the requests' times differ in length");
        }
    }

    RequestTimes followedBy(RequestTimes other) {
        Function<Function<RequestTimes, List<Long>>, List<Long>> both =
                part -> Stream.of(this, other).map(part).flatMap(List::stream).toList();
        return new RequestTimes(
                both.apply(RequestTimes::latency),
                both.apply(RequestTimes::firstToken),
                both.apply(RequestTimes::perToken),
                both.apply(RequestTimes::longestGap),
                both.apply(RequestTimes::gap));
    }
}
