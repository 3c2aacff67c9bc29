package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.CallOutput;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Predictor;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TextInput;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.quality.Dataset;
import dev.tensorgauge.quality.Evaluation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One workload with its pool of inputs, and the timed call itself. Used by one thread at a time. */
final class Caller<I> implements AutoCloseable {
    private final Workload<I> workload;
    private final Shape shape;
    private final NanoClock clock;
    private final long timeoutNanos;
    private final InputPool<I> pool;
    private final boolean hasTokens;
    private final boolean isOfAServer;
    private @Nullable TokenLog tokenLog;
    private TokenTimes tokens;

    // The JIT must assume that another thread reads this, so it can't drop the work that made the result.
    private final AtomicReference<@Nullable Object> sink = new AtomicReference<>();

    private long prepareNanos;
    private boolean hasWaited;
    private volatile @Nullable Class<?> lazyResult;
    private long start;
    private long end;

    private Caller(Workload<I> workload, Shape shape, NanoClock clock, Job job, int index, boolean isOfAServer)
            throws Exception {
        this.isOfAServer = isOfAServer;
        this.workload = workload;
        this.shape = shape;
        this.clock = clock;
        timeoutNanos = job.timeoutNanos();
        pool = new InputPool<>(workload, job.pooling(), job.seed() + index);
        tokens = newTokenTimes();
        hasTokens = shape.newTokens() > 0 || !workload.generatesExactly();
    }

    /** Null for calls that have no tokens to tell of. */
    @Nullable
    TokenLog newTokenLog() {
        // Replayed prompts differ in length, and their mean is good to half a token.
        int promptLength = workload.replay(workload.poolSize())
                .map(replay -> (int) Math.round(Objects.requireNonNullElse(replay.meanTokens(), 0.0)))
                .orElse(shape.hasSequenceLength() ? shape.sequenceLength() : 0);
        return hasTokens ? new TokenLog(shape, promptLength) : null;
    }

    void logTokensTo(@Nullable TokenLog log) {
        tokenLog = log;
    }

    /**
     * Prepares a workload and fills its pool. Callers of one row differ in their {@code index}, and so in their inputs.
     */
    static Caller<?> open(LoadedModel model, Shape shape, Context context, int index, boolean isOfAServer)
            throws Exception {
        Job job = context.job();
        NanoClock clock = context.clock();
        List<TextInput> inputs = job.data() == null ? null : inputsFor(model, shape, job.data());
        long begin = clock.nanoTime();
        Workload<?> workload = inputs != null
                ? model.replayInputs(shape, inputs)
                : job.texts().isEmpty() ? model.prepare(shape) : model.replay(shape, job.texts());
        long prepareNanos = clock.nanoTime() - begin;
        try {
            Caller<?> caller = new Caller<>(workload, shape, clock, job, index, isOfAServer);
            caller.prepareNanos = prepareNanos;
            return caller;
        } catch (Throwable failure) {
            workload.close();
            throw failure;
        }
    }

    private static List<TextInput> inputsFor(LoadedModel model, Shape shape, Dataset data) throws Exception {
        try (Predictor predictor = model.predictor(shape)) {
            return data.timedInputs(Evaluation.kindOf(predictor, data));
        }
    }

    /** Makes one call to its end; {@link #start} and {@link #end} then tell when. */
    void call() throws Exception {
        callAndMoveOn(pool.next());
    }

    /** Calls on the latest input again, so that the calls that count still take their inputs in order. */
    void repeat() throws Exception {
        callAndMoveOn(pool.latest());
    }

    private void callAndMoveOn(I input) throws Exception {
        try {
            call(input);
        } finally {
            pool.callEnded();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void call(I input) throws Exception {
        boolean asynchronous = workload.isAsynchronous();
        tokens = tokens.cleared();
        start = clock.nanoTime();
        Object result = workload.call(input, hasTokens ? tokens : TokenSink.NONE);
        sink.setOpaque(result);
        end = clock.nanoTime();
        // Asked after the clock is read, so that it adds nothing to a call that has finished.
        if (asynchronous || (result != input && Unfinished.in(result) == Unfinished.PENDING)) {
            result = await(asynchronous ? stage(result) : result);
            end = clock.nanoTime();
            hasWaited = !asynchronous;
        }
        if (hasTokens) {
            start = tokens.sentAt(start);
        }
        if (result != input) {
            release(result);
        }
        tokens.requireAll();
    }

    /** A request that is given up is cancelled, or the server would go on working for it beside the next. */
    private @Nullable Object await(@Nullable Object pending) throws Exception {
        try {
            return Unfinished.await(pending, timeoutNanos);
        } finally {
            if (isOfAServer && pending instanceof Future<?> request) {
                request.cancel(true);
            }
        }
    }

    /** Counts the tokens of the latest call, for a request that has waited since it arrived. */
    void keepTokens(long arrival) {
        keepTokens(tokens, arrival, start, end);
    }

    void keepTokens(TokenTimes request, long arrival, long began, long ended) {
        if (tokenLog != null) {
            tokenLog.add(request, arrival, began, ended);
        }
    }

    /** For a call that overlaps with others. */
    TokenTimes newTokenTimes() {
        return new TokenTimes(clock, shape.newTokens(), workload.generatesExactly());
    }

    /** Starts an asynchronous call, and doesn't wait for it. */
    CompletionStage<?> launch(TokenTimes request) throws Exception {
        try {
            return stage(workload.call(pool.next(), hasTokens ? request : TokenSink.NONE));
        } finally {
            pool.callEnded();
        }
    }

    /** What a call gives for each input of the pool; empty if that can't be read, or is only the input again. */
    @SuppressWarnings("ReferenceEquality")
    List<CallOutput> outputs() throws Exception {
        List<CallOutput> outputs = new ArrayList<>();
        for (I input : pool.reproducible()) {
            Object result = workload.call(input, TokenSink.NONE);
            result = result != input && Unfinished.in(result) == Unfinished.PENDING
                    ? Unfinished.await(result, timeoutNanos)
                    : result;
            Optional<CallOutput> output = result == input ? Optional.empty() : OutputReader.read(result);
            release(result == input ? null : result);
            if (output.isEmpty()) {
                return List.of();
            }
            outputs.add(output.get());
        }
        return outputs;
    }

    InputPool<I> pool() {
        return pool;
    }

    private static CompletionStage<?> stage(@Nullable Object result) {
        if (result instanceof CompletionStage<?> stage) {
            return stage;
        }
        throw new IllegalStateException("an asynchronous model returned " + result + "; return a CompletionStage");
    }

    /** Notes a result whose work is not done, and closes one that is not an input which the pool still needs. */
    void release(@Nullable Object result) throws Exception {
        if (result != null && lazyResult == null && Unfinished.in(result) == Unfinished.LAZY) {
            lazyResult = result.getClass();
        }
        if (result instanceof AutoCloseable closeable && !pool.holds(result)) {
            closeable.close();
        }
    }

    /** Says in the row what its results have shown of unfinished work. */
    void tellOfResults(Row row) {
        if (hasWaited) {
            row.warnings.add(
                    "calls returned futures, so each was timed until they had completed; Model.ofAsync also lets calls overlap under load");
        }
        Class<?> lazy = lazyResult;
        if (lazy != null) {
            row.doubt("calls returned a lazy or unfinished result ("
                    + lazy.getName().replaceFirst("\\$.*", "")
                    + "), whose work is not timed; finish it inside the call, as with toList() or block()");
        }
    }

    long prepareNanos() {
        return prepareNanos;
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    Workload<I> workload() {
        return workload;
    }

    List<OpTime> profile() throws Exception {
        return workload.profile(pool.next());
    }

    @Override
    public void close() {
        workload.close();
    }
}
