package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.checkpoint.TensorStore;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;

/** A model's weights as they come: from transformers' files, from a saved quantized checkpoint, or from a seed. */
public sealed interface WeightSource permits OriginalWeights, QuantizedCheckpoint, RandomWeights {
    /** Every weight of the model. */
    List<Weight> weights();

    /** Whether the word table is the head too. */
    boolean tied();

    /** One weight, valid while the arena is open. */
    EncodedMatrix read(Weight weight, Arena arena, LoadProfile profile);

    /** The precision that they were quantized to when saved, if they were. */
    default Optional<Scheme> savedScheme() {
        return Optional.empty();
    }

    default boolean isRandom() {
        return false;
    }

    /** Opens a checkpoint's weights, and checks every name, type and shape against the architecture. */
    static WeightSource open(Architecture architecture, TensorStore store) {
        return QuantizedCheckpoint.isOne(store)
                ? new QuantizedCheckpoint(architecture, store)
                : new OriginalWeights(architecture, store);
    }

    static WeightSource random(Architecture architecture) {
        return new RandomWeights(architecture);
    }

    /** Hands a backend every weight at a precision. Only one tensor is mapped or converted at a time. */
    default void loadInto(Backend backend, Scheme scheme, LoadProfile profile) {
        backend.requireRoom(
                weights().stream().mapToLong(scheme::heldBytes).sum(), "the weights at " + scheme.precision());
        RotatedCodec codec = new RotatedCodec(QuantizedCheckpoint.ROTATION_SEED);
        boolean savedSo = savedScheme().equals(Optional.of(scheme));
        for (Weight weight : weights()) {
            try (Arena arena = Arena.ofConfined()) {
                EncodedMatrix matrix = read(weight, arena, profile);
                if (scheme.rotates(weight) && !savedSo) {
                    matrix = codec.decode(
                            weight, Conversion.toStored(weight, matrix, scheme, arena, profile), arena, profile);
                }
                Rounding rounding = savedSo ? Rounding.PLAIN : scheme.rounding(weight);
                EncodedMatrix held = Conversion.to(scheme.held(weight), rounding, weight, matrix, arena, profile);
                if (scheme.multipliesIntegers(weight)) {
                    backend.holdForIntegers(weight, held, profile);
                } else if (scheme.mayRoundInputs(weight)) {
                    backend.holdForRoundedInputs(weight, held, profile);
                } else {
                    backend.hold(weight, held, profile);
                }
            }
        }
    }
}
