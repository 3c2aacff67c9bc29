package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.SplittableRandom;

/** Weights of the right shapes and a usual size, the same in every run and at every precision. */
final class RandomWeights implements WeightSource {
    // A uniform distribution of this reach has the deviation that transformers starts training from, 0.02.
    private static final float REACH = 0.0346f;

    private final boolean tied;
    private final List<Weight> weights;

    RandomWeights(Architecture architecture) {
        tied = architecture instanceof Decoder decoder && decoder.outline().tiesHead();
        weights = List.copyOf(architecture.weights(tied).keySet());
    }

    @Override
    public List<Weight> weights() {
        return weights;
    }

    @Override
    public boolean tied() {
        return tied;
    }

    @Override
    public boolean isRandom() {
        return true;
    }

    @Override
    public EncodedMatrix read(Weight weight, Arena arena, LoadProfile profile) {
        try (Span _ = profile.phase("random_weights")) {
            SplittableRandom random = new SplittableRandom(weight.name().hashCode());
            float centre = weight.kind() == Weight.Kind.GAIN ? 1 : 0;
            return Quantizer.encode(
                    weight,
                    Encoding.FP32,
                    (_, values) -> {
                        for (int i = 0; i < values.length; i++) {
                            values[i] = centre + REACH * 0x1p-31f * random.nextInt();
                        }
                    },
                    arena);
        }
    }
}
