package dev.tensorgauge.model;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Calls of one shape, for one caller. */
public interface Workload<I> extends AutoCloseable {
    /** Makes one input of the pool, outside the timed region. */
    I input(int index, RandomGenerator random) throws Exception;

    /**
     * The timed call. It returns when the work is done, on any device, unless {@link #isAsynchronous} says otherwise.
     */
    @Nullable
    Object call(I input, TokenSink tokens) throws Exception;

    /** How many inputs the calls take in turn. */
    default int poolSize() {
        return 8;
    }

    /**
     * Whether {@link #input} can make a new one for any index. A run may then change the pool's size, and holds the pool's time
     * against that of fresh inputs.
     */
    default boolean makesFreshInputs() {
        return false;
    }

    /** Why its times may not be those of real work, as when an input had to be made up. They then decide no budget. */
    default List<String> doubts() {
        return List.of();
    }

    /** What the inputs are, for the report. */
    default List<InputSource> inputSources() {
        return List.of();
    }

    /** Whether {@link #call} returns a {@link CompletionStage}, which ends the call by completing. */
    default boolean isAsynchronous() {
        return false;
    }

    /** Whether a call gives exactly the shape's count of tokens. If not, that count is the most, and a "token" is a chunk. */
    default boolean generatesExactly() {
        return true;
    }

    /** Runs one call with a timer on each op; empty if the model can't look inside itself. */
    default List<OpTime> profile(I input) throws Exception {
        return List.of();
    }

    default OptionalLong kvCacheBytes() {
        return OptionalLong.empty();
    }

    /** If the inputs are the user's texts, what so many calls held that took them in turn from the first. */
    default Optional<Replay> replay(long calls) {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
