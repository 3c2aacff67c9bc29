package dev.tensorgauge.engine.inference;

import dev.tensorgauge.engine.arch.Encoder;
import dev.tensorgauge.engine.arch.Feed;
import dev.tensorgauge.engine.arch.Net;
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
    private final Pass[] passes;
    private final int positionlessId;
    private final Pooling pooling;
    private final float[] hidden;
    private final float[][] embeddings;

    EncoderProgram(Network network, Encoder encoder, int batch, Set<Integer> lengths) {
        super(network);
        int longest = Collections.max(lengths);
        GraphBuilder graph = new GraphBuilder();
        List<Supplier<Pass>> built = new ArrayList<>();
        for (int length : new TreeSet<>(lengths).reversed()) {
            Feed feed = Feed.of(graph, batch, length, 0);
            Tensor states = graph.output(encoder.hiddenStates(new Net(graph, false), feed));
            Stage stage = graph.endStage("encode " + length);
            built.add(() -> new Pass(feed, states, stage));
        }
        // The backend refuses a shape that is too large, before the host allocates anything for it.
        compile(graph);
        passes = new Pass[longest + 1];
        built.stream().map(Supplier::get).forEach(pass -> passes[pass.feed().length()] = pass);
        positionlessId = encoder.positionlessId().orElse(-1);
        pooling = new Pooling(network.sentences(), passes[longest].output().columns());
        requireHostRoom(passes[longest].output().size(), "the hidden states of this shape");
        hidden = new float[passes[longest].output().size()];
        embeddings = new float[batch][pooling.outputWidth()];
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
        execute(pass);
        plan().read(pass.output(), hidden);
        for (int row = 0; row < sequences.length; row++) {
            pooling.pool(hidden, row * length, sequences[row].length, embeddings[row]);
        }
        return embeddings;
    }
}
