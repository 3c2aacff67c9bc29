package dev.tensorgauge.harness.judge;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.run.Prices;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds to a row what follows from the user's budget and prices: its goodput and its cost. */
final class ServiceFigures {
    private ServiceFigures() {}

    static @Nullable Serving of(Result row, Goals goals) {
        Prices prices = goals.prices().get(row.model());
        Double cost = prices == null ? null : cost(row, prices);
        Serving served = row.serving();
        if (served == null) {
            return cost == null ? null : new Serving(Map.of(), null, null, null, null, null, cost);
        }
        Double goodput =
                goals.budget() == null ? null : Optionals.boxed(goals.budget().goodput(row));
        return new Serving(
                served.errors(),
                served.tokens(),
                served.times(),
                served.lagP99Ms(),
                served.mostInFlight(),
                goodput,
                cost);
    }

    /** Null where it would rest on chunks, or on prompts that nobody counted. */
    private static @Nullable Double cost(Result row, Prices prices) {
        Serving.Tokens tokens = row.serving() == null ? null : row.serving().tokens();
        Double rate = row.throughputSamplesPerSec();
        if (rate == null || (tokens != null && tokens.source() == TokenSource.CHUNKS)) {
            return null;
        }
        Double prompt = tokens != null
                ? tokens.promptEach()
                : row.tokensPerSec() == null ? null : Double.valueOf(row.tokensPerSec() / rate);
        double output = tokens == null ? 0 : tokens.outputEach();
        if (prompt == null && (output == 0 || prices.perMillionInputTokens() > 0)) {
            return null;
        }
        double input = Objects.requireNonNullElse(prompt, 0.0);
        double ofAMillionSamples = input * prices.perMillionInputTokens()
                + output * prices.perMillionOutputTokens()
                + 1e6 * prices.perHour() / 3600 / rate;
        return ofAMillionSamples / (output > 0 ? output : input);
    }
}
