package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Weight;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One model's weights on the device. Any thread may ask for their sizes and encodings; the rest is for one at a time.
 *
 * <p>Weights arrive one by one, and only a graph shows which of them should run as one layer. So a weight has an
 * allocation of its own, and can be moved beside its neighbours until some plan has its address.
 */
final class DeviceWeights implements AutoCloseable {
    private final Gpu gpu;
    private final Uploader uploader;
    private final Map<Weight, DeviceMatrix> held = new ConcurrentHashMap<>();
    private final Map<Weight, Holdings> movable = new HashMap<>();
    private final Map<List<Weight>, DeviceMatrix> joins = new HashMap<>();
    private final Queue<Holdings> allocations = new ConcurrentLinkedQueue<>();

    DeviceWeights(Gpu gpu, Uploader uploader) {
        this.gpu = gpu;
        this.uploader = uploader;
    }

    void hold(Weight weight, EncodedMatrix data) {
        Holdings own = newHoldings();
        held.put(weight, uploader.upload(data, own));
        movable.put(weight, own);
        joins.keySet().removeIf(parts -> parts.contains(weight));
    }

    private Holdings newHoldings() {
        Holdings holdings = new Holdings(gpu);
        allocations.add(holdings);
        return holdings;
    }

    private DeviceMatrix find(Weight weight) {
        DeviceMatrix matrix = held.get(weight);
        if (matrix == null) {
            throw new IllegalArgumentException("the backend holds no " + weight + "; give it to hold before compiling");
        }
        return matrix;
    }

    Encoding encodingOf(Weight weight) {
        return find(weight).encoding();
    }

    Route routeOf(Op.Linear linear) {
        return Route.of(
                gpu, encodingOf(linear.weight()), linear.x().rows(), linear.x().columns());
    }

    /** The floats that this model's precision computes in: fp16 for integer weights, and fp32 only if all are. */
    Encoding floatEncoding() {
        Set<Encoding> encodings = held.entrySet().stream()
                .filter(entry -> entry.getKey().kind() == Weight.Kind.MATRIX)
                .map(entry -> entry.getValue().encoding())
                .filter(encoding -> encoding != Encoding.FP32)
                .collect(Collectors.toSet());
        return encodings.isEmpty() ? Encoding.FP32 : encodings.contains(Encoding.BF16) ? Encoding.BF16 : Encoding.FP16;
    }

    /** A weight for a launch, after which it stays where it is. */
    Struct.Matrix matrix(Weight weight) {
        movable.remove(weight);
        return find(weight).asArgument();
    }

    /** A gain's or a bias's address, or for none the null pointer. */
    Address vector(@Nullable Weight vector) {
        return vector == null ? Address.NULL : matrix(vector).codes();
    }

    /**
     * Matrices of one width and encoding as one, with each one's rows after the last's. It is empty if one of them can
     * no longer be moved. Called with the context current.
     */
    Optional<Struct.Matrix> joined(List<Weight> parts) {
        if (movable.keySet().containsAll(parts) && Set.copyOf(parts).size() == parts.size()) {
            joins.put(parts, join(parts));
        }
        return Optional.ofNullable(joins.get(parts)).map(DeviceMatrix::asArgument);
    }

    private DeviceMatrix join(List<Weight> parts) {
        Holdings own = newHoldings();
        DeviceMatrix whole;
        try {
            whole = copyTogether(parts, own);
        } catch (RuntimeException failure) {
            Holdings.undoAfter(failure, own::close);
            throw failure;
        }
        long row = 0;
        for (Weight part : parts) {
            held.put(part, whole.from(row));
            row += part.rows();
        }
        parts.forEach(part -> requireNonNull(movable.remove(part)).close());
        return whole;
    }

    private DeviceMatrix copyTogether(List<Weight> parts, Holdings own) {
        DeviceMatrix first = find(parts.getFirst());
        long rows = parts.stream().mapToLong(Weight::rows).sum();
        DeviceMatrix whole = new DeviceMatrix(
                first.encoding(),
                own.allocate(first.codeBytes(rows)),
                first.encoding().hasScales() ? own.allocate(first.scaleBytes(rows)) : 0,
                first.pitch());
        long row = 0;
        for (Weight part : parts) {
            uploader.copy(find(part), whole.from(row), part.rows());
            row += part.rows();
        }
        return whole;
    }

    long deviceBytes() {
        return allocations.stream().mapToLong(Holdings::deviceBytes).sum();
    }

    /** Called with the context current. */
    @Override
    public void close() {
        Holdings.runAll(
                allocations.stream().<Runnable>map(holdings -> holdings::close).toList());
    }
}
