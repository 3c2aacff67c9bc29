package dev.tensorgauge.report;

import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.model.TokenSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a row's requests were served: for a generator, a server, or a row under load. What doesn't apply is null.
 *
 * @param errors failed requests by their cause, such as "HTTP 429", "stream cut short" or "timeout"
 * @param lagP99Ms in an open loop of asynchronous calls, how late the client started them
 * @param mostInFlight the most requests that were under way at once
 * @param goodput requests a second that each kept to all of the budget's limits on time
 * @param costPerMillionTokens all that the row cost at the given prices, over its output tokens; or if it generates none, over its input tokens
 */
public record Serving(
        Map<String, Long> errors,
        @Nullable Tokens tokens,
        @Nullable RequestTimes times,
        @Nullable Double lagP99Ms,
        @Nullable Integer mostInFlight,
        @Nullable Double goodput,
        @Nullable Double costPerMillionTokens) {
    /**
     * Totals over the requests that completed.
     *
     * @param source the least sure that any request had
     * @param prompt null unless it is known of every request
     */
    public record Tokens(
            TokenSource source, long samples, @Nullable Long prompt, long output) {
        public Tokens {
            Objects.requireNonNull(source);
        }

        Tokens plus(Tokens other) {
            return new Tokens(
                    Collections.max(List.of(source, other.source)),
                    samples + other.samples,
                    prompt == null || other.prompt == null ? null : Long.valueOf(prompt + other.prompt),
                    output + other.output);
        }

        public @Nullable Double promptEach() {
            return prompt == null ? null : (double) prompt / samples;
        }

        public double outputEach() {
            return (double) output / samples;
        }
    }

    public Serving {
        errors = Collections.unmodifiableMap(new TreeMap<>(errors));
    }

    /** The same row in two forks, before it is judged. */
    public Serving merge(Serving other) {
        Map<String, Long> both = new HashMap<>(errors);
        other.errors.forEach((cause, count) -> both.merge(cause, count, Long::sum));
        return new Serving(
                both,
                Optionals.merged(tokens, other.tokens, Tokens::plus),
                Optionals.merged(times, other.times, RequestTimes::followedBy),
                Optionals.merged(lagP99Ms, other.lagP99Ms, Math::max),
                Optionals.merged(mostInFlight, other.mostInFlight, Math::max),
                null,
                null);
    }
}
