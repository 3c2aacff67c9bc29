package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The precisions that the engine has, and the encoding that each gives a weight. */
public enum Scheme {
    FP32(Encoding.FP32),
    FP16(Encoding.FP16),
    BF16(Encoding.BF16),
    INT8(Encoding.INT8),
    INT4(Encoding.INT4),
    INT8_FP16_MIXED(Encoding.FP16),
    INT4_ROTATED(Encoding.INT4),
    W8A8(Encoding.INT8),
    INT4_TUNED(Encoding.INT4);

    private final Encoding usual;

    Scheme(Encoding usual) {
        this.usual = usual;
    }

    public static Scheme of(Precision precision) {
        return Stream.of(values())
                .filter(scheme -> scheme.precision().equals(precision))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown precision '" + precision + "'; use one of "
                        + Stream.of(values())
                                .map(scheme -> scheme.precision().name())
                                .collect(Collectors.joining(", "))));
    }

    public Precision precision() {
        return Precision.of(name().replace('_', '-'));
    }

    /** On disk. Norms, biases and the small tables always stay in fp32. */
    Encoding stored(Weight weight) {
        if (weight.kind() != Weight.Kind.MATRIX && weight.kind() != Weight.Kind.TABLE) {
            return Encoding.FP32;
        }
        return switch (this) {
            case INT8_FP16_MIXED -> weight.role() == Role.FFN ? Encoding.INT8 : usual;
            case INT4_TUNED -> weight.role() == Role.EMBEDDING || weight.role() == Role.LM_HEAD ? Encoding.INT8 : usual;
            default -> usual;
        };
    }

    Rounding rounding(Weight weight) {
        if (multipliesIntegers(weight)) {
            return Rounding.BOUNDED;
        }
        return this == INT4_TUNED && stored(weight) == Encoding.INT4 ? Rounding.SEARCHED : Rounding.PLAIN;
    }

    boolean multipliesIntegers(Weight weight) {
        return this == W8A8 && weight.kind() == Weight.Kind.MATRIX;
    }

    /** Plain int4 promises its outputs to the bit, and so may not. */
    boolean mayRoundInputs(Weight weight) {
        return this == INT4_TUNED && weight.kind() == Weight.Kind.MATRIX && stored(weight) == Encoding.INT4;
    }

    boolean rotates(Weight weight) {
        return this == INT4_ROTATED && stored(weight) == Encoding.INT4;
    }

    /** In memory. */
    public Encoding held(Weight weight) {
        return this == INT4_ROTATED ? Encoding.FP32 : stored(weight);
    }

    public long heldBytes(Weight weight) {
        return held(weight).bytes(weight.rows(), weight.columns());
    }
}
