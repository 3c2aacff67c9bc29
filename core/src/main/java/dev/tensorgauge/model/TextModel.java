package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A user's lambda over batches of texts. */
record TextModel(String name, Model.Call<List<String>, ?> body) implements Model, LoadedModel {
    TextModel {
        Require.named(name, "the model's name");
    }

    @Override
    public Set<Axis> axes() {
        return Set.of(Axis.TEXTS);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        if (shape.hasSequenceLength()) {
            throw new IllegalArgumentException(name + " takes whole texts; leave the sequence length out");
        }
    }

    @Override
    public LoadedModel load(Variant variant, LoadProfile profile) {
        return this;
    }

    @Override
    public Workload<?> prepare(Shape shape) {
        throw new IllegalArgumentException(name + " takes texts; give some with texts(...)");
    }

    @Override
    public Workload<?> replay(Shape shape, List<String> texts) {
        List<List<String>> batches = Replay.batches(texts, shape.batchSize());
        return new Workload<List<String>>() {
            @Override
            public int poolSize() {
                return batches.size();
            }

            @Override
            public List<String> input(int index, RandomGenerator random) {
                return batches.get(index);
            }

            @Override
            public @Nullable Object call(List<String> input, TokenSink tokens) throws Exception {
                return body.apply(input);
            }

            @Override
            public Optional<Replay> replay(long calls) {
                int used = (int) Math.min(texts.size(), Math.min(calls, batches.size()) * shape.batchSize());
                return Optional.of(new Replay(used, null, null, null, true));
            }
        };
    }
}
