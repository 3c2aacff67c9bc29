package dev.tensorgauge.engine.inference;

import dev.tensorgauge.engine.arch.Encoder;
import dev.tensorgauge.engine.arch.Feed;
import dev.tensorgauge.engine.arch.Net;
import dev.tensorgauge.engine.checkpoint.SentenceSetup;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.model.TokenSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Token ids in, pooled embeddings out. */
final class EncoderProgram extends Program {
    private static final double LEAST_NORM = 1e-12;

    private final Pass[] passes;
    private final int positionlessId;
    private final Pooling[] poolings;
    private final boolean normalize;
    private final float[][] embeddings;

    EncoderProgram(Network network, Encoder encoder, int batch, Set<Integer> lengths) {
        super(network);
        int longest = Collections.max(lengths);
        List<SentenceSetup.Mode> modes = network.sentences().modes();
        boolean onDevice = network.backend().canPool();
        GraphBuilder graph = new GraphBuilder();
        List<Supplier<Pass>> built = new ArrayList<>();
        poolings = new Pooling[longest + 1];
        for (int length : new TreeSet<>(lengths).reversed()) {
            Feed feed = Feed.of(graph, batch, length, 0);
            Tensor states = encoder.hiddenStates(new Net(graph, false), feed);
            if (onDevice) {
                poolings[length] = new DevicePooling(graph, states, batch, modes);
            } else {
                graph.output(states);
            }
            Stage stage = graph.endStage("encode " + length);
            built.add(() -> new Pass(feed, states, stage));
        }
        // The backend refuses a shape that is too large, before the host allocates anything for it.
        compile(graph);
        passes = new Pass[longest + 1];
        built.stream().map(Supplier::get).forEach(pass -> passes[pass.feed().length()] = pass);
        positionlessId = encoder.positionlessId().orElse(-1);
        normalize = network.sentences().normalize();
        Tensor mostStates = passes[longest].output();
        if (!onDevice) {
            requireHostRoom(mostStates.size(), "the hidden states of this shape");
            float[] hidden = new float[mostStates.size()];
            lengths.forEach(length -> poolings[length] = new HostPooling(passes[length].output(), hidden, modes));
        }
        embeddings = new float[batch][modes.size() * mostStates.columns()];
    }

    @Override
    public float[][] run(int[][] sequences, TokenSink tokens) {
        int length = longest(sequences);
        Pass pass = passes[length];
        pass.fillIds(sequences);
        for (int row = 0; row < sequences.length; row++) {
            int[] ids = sequences[row];
            // RoBERTa counts on from its padding id, and passes over that id; for the others it is -1, which never
            // occurs.
            int position = positionlessId;
            for (int i = 0; i < length; i++) {
                pass.positions()[row * length + i] =
                        i < ids.length && ids[i] != positionlessId ? ++position : Math.max(0, positionlessId);
            }
            Arrays.fill(pass.lastKey(), row * length, (row + 1) * length, ids.length - 1);
        }
        poolings[length].prepare(plan(), sequences);
        execute(pass);
        poolings[length].collect(plan(), sequences, embeddings);
        for (int row = 0; normalize && row < sequences.length; row++) {
            normalize(embeddings[row]);
        }
        return embeddings;
    }

    private static void normalize(float[] embedding) {
        double squares = 0;
        for (float value : embedding) {
            squares += (double) value * value;
        }
        float factor = (float) (1 / Math.max(LEAST_NORM, Math.sqrt(squares)));
        for (int i = 0; i < embedding.length; i++) {
            embedding[i] *= factor;
        }
    }
}
