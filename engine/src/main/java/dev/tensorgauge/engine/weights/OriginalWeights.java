package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.arch.Origin;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.checkpoint.StoredTensor;
import dev.tensorgauge.engine.checkpoint.TensorStore;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Weights as transformers saves them. */
final class OriginalWeights implements WeightSource {
    private static final Map<String, Encoding> ENCODINGS =
            Map.of("F32", Encoding.FP32, "F16", Encoding.FP16, "BF16", Encoding.BF16);

    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfShort SHORT =
            ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private static final Pattern LAYER_NUMBER = Pattern.compile("\\.\\d+\\.");

    private record Located(StoredTensor tensor, Origin origin, Encoding encoding) {}

    private final TensorStore store;
    private final String prefix;
    private final boolean tied;
    private final Map<Weight, Located> located = new LinkedHashMap<>();

    OriginalWeights(Architecture architecture, TensorStore store) {
        this.store = store;
        prefix = architecture.prefix();
        tied = architecture instanceof Decoder decoder && decoder.outline().tiesHead() && !hasHeadOfItsOwn(decoder);
        architecture.weights(tied).forEach((weight, origin) -> located.put(weight, locate(weight, origin)));
        refuseExtraLayers();
    }

    /** Where both tensors are stored and differ, transformers leaves them untied whatever the config says. */
    private boolean hasHeadOfItsOwn(Decoder decoder) {
        Optional<StoredTensor> words = find(decoder.words() + ".weight");
        Optional<StoredTensor> head = find(Decoder.HEAD + ".weight");
        try (Arena arena = Arena.ofConfined()) {
            return words.isPresent()
                    && head.isPresent()
                    && words.get().map(arena).mismatch(head.get().map(arena)) >= 0;
        }
    }

    private Optional<StoredTensor> find(String name) {
        return Optional.ofNullable(
                store.tensors().getOrDefault(prefix + name, store.tensors().get(name)));
    }

    private Located locate(Weight weight, Origin origin) {
        StoredTensor tensor = origin.names().stream()
                .flatMap(name -> find(name).stream())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the weights have no tensor " + origin.names().getFirst()
                                + ", which config.json calls for; use the config and the weights of one model"));
        Encoding encoding = ENCODINGS.get(tensor.dtype());
        if (encoding == null) {
            throw new IllegalArgumentException(
                    "tensor " + tensor.name() + " is " + tensor.dtype() + "; use a checkpoint in F32, F16 or BF16");
        }
        long rows = weight.rows();
        long columns = weight.columns();
        List<Long> expected = weight.isVector()
                ? List.of(columns * origin.parts())
                : origin.transposed()
                        ? List.of(columns, rows * origin.parts())
                        : List.of(rows * origin.parts(), columns);
        if (!tensor.shape().equals(expected)) {
            throw new IllegalArgumentException("tensor " + tensor.name() + " has the shape " + tensor.shape()
                    + " where config.json calls for " + expected + "; use the config and the weights of one model");
        }
        return new Located(tensor, origin, encoding);
    }

    /**
     * A config with too few layers, or without its biases, would otherwise quietly run another model than the one
     * saved.
     */
    private void refuseExtraLayers() {
        Set<String> used =
                located.values().stream().map(each -> each.tensor().name()).collect(Collectors.toSet());
        Set<String> modules = used.stream().map(OriginalWeights::moduleOf).collect(Collectors.toSet());
        store.tensors().keySet().stream()
                .filter(name -> !used.contains(name)
                        && name.matches(".*\\.\\d+\\..*\\.(weight|bias)")
                        && modules.contains(moduleOf(name)))
                .sorted()
                .findFirst()
                .ifPresent(name -> {
                    throw new IllegalArgumentException("the weights have a tensor " + name
                            + ", for which config.json has no place; use the config and the weights of one model");
                });
    }

    private static String moduleOf(String name) {
        return name.substring(0, name.lastIndexOf('.'))
                .transform(module -> LAYER_NUMBER.matcher(module).replaceFirst("."));
    }

    @Override
    public List<Weight> weights() {
        return List.copyOf(located.keySet());
    }

    @Override
    public boolean tied() {
        return tied;
    }

    @Override
    public EncodedMatrix read(Weight weight, Arena arena, LoadProfile profile) {
        Located where = Objects.requireNonNull(located.get(weight));
        Origin origin = where.origin();
        MemorySegment bytes = Conversion.map(where.tensor(), arena, profile);
        if (!origin.transposed()) {
            long size = bytes.byteSize() / origin.parts();
            return new EncodedMatrix(
                    where.encoding(),
                    weight.rows(),
                    weight.columns(),
                    bytes.asSlice(origin.part() * size, size),
                    MemorySegment.NULL);
        }
        try (Span _ = profile.phase(LoadProfile.MATERIALIZE)) {
            EncodedMatrix stored = new EncodedMatrix(
                    where.encoding(), weight.columns(), weight.rows() * origin.parts(), bytes, MemorySegment.NULL);
            return transpose(stored, origin.part() * weight.rows(), weight.rows(), arena);
        }
    }

    /** Makes rows of some columns, a strip at a time so that the source is read in runs. */
    private static EncodedMatrix transpose(EncodedMatrix stored, int firstColumn, int count, Arena arena) {
        int strip = 64;
        Encoding encoding = stored.encoding();
        EncodedMatrix result = EncodedMatrix.allocate(encoding, count, stored.rows(), arena);
        EncodedMatrix.Writer writer = result.writer();
        int[][] rows = new int[strip][stored.rows()];
        for (int first = 0; first < count; first += strip) {
            int width = Math.min(strip, count - first);
            for (int row = 0; row < stored.rows(); row++) {
                long offset = (long) row * encoding.rowBytes(stored.columns()) + encoding.rowBytes(firstColumn + first);
                for (int i = 0; i < width; i++) {
                    rows[i][row] = encoding == Encoding.FP32
                            ? stored.codes().get(INT, offset + 4L * i)
                            : stored.codes().get(SHORT, offset + 2L * i);
                }
            }
            for (int i = 0; i < width; i++) {
                writer.write(first + i, rows[i], new short[0]);
            }
        }
        return result;
    }
}
