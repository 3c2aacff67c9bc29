package dev.tensorgauge.model;

import dev.tensorgauge.internal.RandomWords;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A user's generator of text from text, which is most likely the client of some server. */
record TextGenerator(String name, boolean asynchronous, Body body) implements Model {
    interface Body {
        @Nullable
        Object generate(String prompt, int most, TokenSink tokens) throws Exception;
    }

    TextGenerator {
        Require.named(name, "the model's name");
    }

    @Override
    public Set<Axis> axes() {
        return Set.of(Axis.GENERATION, Axis.TEXTS);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        if (shape.newTokens() == 0) {
            throw new IllegalArgumentException(name + " streams tokens; say how many at most with generate(n)");
        }
        if (shape.batchSize() > 1) {
            throw new IllegalArgumentException(
                    name + " takes one prompt at a time; use a batch size of 1, and more callers");
        }
    }

    @Override
    public LoadedModel load(Variant variant, LoadProfile profile) {
        return new Loaded();
    }

    private final class Loaded implements LoadedModel {
        private final AtomicLong replayed = new AtomicLong();
        private volatile boolean hasRepeated;

        @Override
        public Workload<?> prepare(Shape shape) {
            return new Calls(shape, List.of());
        }

        @Override
        public Workload<?> replay(Shape shape, List<String> texts) {
            return new Calls(shape, texts);
        }

        @Override
        public List<String> warnings() {
            return hasRepeated
                    ? List.of(
                            "texts were sent more than once, so a server's prefix cache may have answered them sooner than it would new ones")
                    : List.of();
        }

        /** An input is the index of a text. */
        private final class Calls implements Workload<Integer> {
            private final Shape shape;
            private final List<String> texts;

            Calls(Shape shape, List<String> texts) {
                this.shape = shape;
                this.texts = texts;
            }

            @Override
            public int poolSize() {
                return Math.max(1, Math.min(texts.size(), Replay.MAX_BATCHES));
            }

            @Override
            public Integer input(int index, RandomGenerator random) {
                return index;
            }

            @Override
            public @Nullable Object call(Integer index, TokenSink tokens) throws Exception {
                if (texts.isEmpty()) {
                    int words = shape.hasSequenceLength() ? shape.sequenceLength() : RandomWords.USUAL_COUNT;
                    return body.generate(RandomWords.of(words), shape.newTokens(), tokens);
                }
                hasRepeated = replayed.incrementAndGet() > poolSize();
                return body.generate(texts.get(index), shape.newTokens(), tokens);
            }

            @Override
            public boolean isAsynchronous() {
                return asynchronous;
            }

            @Override
            public boolean generatesExactly() {
                return false;
            }

            @Override
            public Optional<Replay> replay(long calls) {
                return texts.isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Replay((int) Math.min(calls, poolSize()), null, null, null, true));
            }
        }
    }
}
