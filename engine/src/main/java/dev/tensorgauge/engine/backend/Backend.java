package dev.tensorgauge.engine.backend;

import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Optional;

/** Holds one model's weights, and compiles graphs over them. Once the weights are in, any thread may compile. */
public interface Backend extends AutoCloseable {
    /** The path that runs, such as "cpu vector-512". */
    String compute();

    /** Each fallback that was taken, with its cause and remedy. */
    List<String> warnings();

    /** Throws {@link IllegalArgumentException}, with the estimate, if so many more bytes can't be had. */
    void requireRoom(long bytes, String what);

    /** Copies a weight in, keeping its encoding. The data is valid only during the call. */
    void hold(Weight weight, EncodedMatrix data, LoadProfile profile);

    /** As {@link #hold}, for an int8 matrix within {@link IntegerBounds} whose inputs are to be quantized too. */
    default void holdForIntegers(Weight weight, EncodedMatrix data, LoadProfile profile) {
        throw new IllegalArgumentException("w8a8 needs integer kernels, which " + compute()
                + " lacks; use int8 there, or w8a8 on the cpu backend");
    }

    /** As {@link #hold}, for an int4 matrix whose inputs may be rounded to 14 bits of each block's greatest, if that is faster. */
    default void holdForRoundedInputs(Weight weight, EncodedMatrix data, LoadProfile profile) {
        hold(weight, data, profile);
    }

    /** Allocates all that the graph needs. An op that the backend lacks is refused here, before any run. */
    Plan compile(Graph graph);

    /** Whether it compiles {@link Op.Pool}. If not, the host reads every hidden state and pools them itself. */
    default boolean canPool() {
        return false;
    }

    /** Whether it adds {@link Op.Attention#distanceBias}, as MPNet needs. If not, such a model is refused. */
    default boolean canBiasAttention() {
        return false;
    }

    /** How its plans keep attention's keys and values, once the weights are in. */
    default Encoding cacheEncoding() {
        return Encoding.FP32;
    }

    /** Measures, now, the device's peak of arithmetic and how fast it reads the weights. */
    default Optional<DeviceLimits> limits() {
        return Optional.empty();
    }

    /** The accelerator that it runs on, if it does. */
    default Optional<DeviceProbe> device() {
        return Optional.empty();
    }

    /** Bytes of weights and open plans. */
    long bytesInUse();

    /** Frees everything, open plans included. */
    @Override
    void close();
}
