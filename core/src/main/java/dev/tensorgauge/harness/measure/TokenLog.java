package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.profile.GenerateProfile;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Serving;
import java.util.Map;

/** The tokens of a row's completed requests, which all its callers share. Thread-safe. */
final class TokenLog {
    private static final long NONE = -1;

    /** It can be told of a request afterwards, since it reads its time from here. */
    final GenerateProfile profile = new GenerateProfile(() -> this.now);

    private final ThinnedSeries latency = new ThinnedSeries();
    private final ThinnedSeries firstToken = new ThinnedSeries();
    private final ThinnedSeries perToken = new ThinnedSeries();
    private final ThinnedSeries longestGap = new ThinnedSeries();
    private final ThinnedSeries gaps = new ThinnedSeries();
    private final Shape shape;
    private final int promptLength;
    private long now;
    private long samples;
    private long promptTokens;
    private boolean lacksAPrompt;
    private long outputTokens;
    private TokenSource source = TokenSource.EXACT;

    /** @param promptLength that of an exact generator's prompts, or 0 if it is not known */
    TokenLog(Shape shape, int promptLength) {
        this.shape = shape;
        this.promptLength = promptLength;
    }

    synchronized void add(TokenTimes request, long arrival, long start, long end) {
        synchronized (request) {
            boolean isCounted = request.source == TokenSource.USAGE || request.source == TokenSource.TOKENIZER;
            int prompt = request.source == TokenSource.EXACT ? promptLength : request.promptTokens;
            int output = isCounted ? request.outputTokens : request.chunks;
            // A count that was told covers the whole batch.
            int each = isCounted ? 1 : shape.batchSize();
            samples += shape.batchSize();
            promptTokens += (long) each * prompt;
            outputTokens += (long) each * output;
            lacksAPrompt |= prompt == 0;
            source = request.source.compareTo(source) > 0 ? request.source : source;

            now = start;
            profile.beginRequest(shape.batchSize(), prompt, arrival);
            time(request.moments, Math.min(request.chunks, request.moments.length), output, arrival);
            profile.endRequest(output);
            latency.add(Math.max(0, end - arrival));
        }
    }

    private void time(long[] moments, int chunks, int output, long arrival) {
        long longest = NONE;
        for (int chunk = 0; chunk < chunks; chunk++) {
            now = moments[chunk];
            profile.token();
            if (chunk > 0) {
                gaps.add(now - moments[chunk - 1]);
                longest = Math.max(longest, now - moments[chunk - 1]);
            }
        }
        firstToken.add(chunks == 0 ? NONE : Math.max(0, moments[0] - arrival));
        perToken.add(chunks < 2 || output < 2 ? NONE : (now - moments[0]) / (output - 1));
        longestGap.add(longest);
    }

    synchronized void report(Row row) {
        // A server that neither streams nor tells its usage gives no count at all.
        Serving.Tokens tokens = samples == 0 || (source == TokenSource.CHUNKS && outputTokens == 0)
                ? null
                : new Serving.Tokens(source, samples, lacksAPrompt ? null : promptTokens, outputTokens);
        if (tokens != null && source == TokenSource.CHUNKS) {
            row.warnings.add(
                    "nobody counted the tokens, so the figures for tokens are of chunks, each of which may hold several;"
                            + " have the server send its usage, or give a tokenizer");
        }
        RequestTimes times = shape.newTokens() == 0
                ? null
                : new RequestTimes(
                        latency.values(), firstToken.values(), perToken.values(), longestGap.values(), gaps.values());
        row.serving = Optionals.merged(
                row.serving, new Serving(Map.of(), tokens, times, null, null, null, null), Serving::merge);
    }
}
