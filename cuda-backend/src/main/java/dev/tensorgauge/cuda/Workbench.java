package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.backend.BufferPlan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One plan's device memory and stream, from which its steps are made. Used with the context current. */
final class Workbench {
    private final CudaBackend backend;
    private final Holdings holdings;
    private final BufferPlan layout;
    private final long[] buffers;
    private final Map<Op.Cache, Long> caches = new HashMap<>();
    private final Map<List<Float>, Long> constants = new HashMap<>();
    private final List<Runnable> clearings = new ArrayList<>();
    private final long stream;
    private final Arena arena;

    Workbench(CudaBackend backend, Holdings holdings, Graph graph, BufferPlan layout) {
        this.backend = backend;
        this.holdings = holdings;
        this.layout = layout;
        arena = holdings.createArena();
        stream = holdings.createStream();
        buffers = new long[layout.bufferCount()];
        Arrays.setAll(buffers, buffer -> holdings.allocate((long) Float.BYTES * layout.size(buffer)));
        graph.inputs().forEach(input -> startAsZeros(address(input), input.size()));
        graph.cacheUsers().forEach((cache, attention) -> {
            long address = holdings.allocate(attention.cacheBytes());
            caches.put(cache, address);
            startAsZeros(address, attention.cacheBytes() / Float.BYTES);
        });
    }

    private void startAsZeros(long address, long words) {
        clearings.add(driver().prepare(NativeFunction.FILL_WORDS, address, 0, words, stream));
    }

    /** Queues the clearing of the inputs and the caches. */
    void clear() {
        clearings.forEach(Runnable::run);
    }

    /** A tensor's address, or for none the null pointer. */
    long address(@Nullable Tensor tensor) {
        return tensor == null ? 0 : buffers[layout.bufferOf(tensor)];
    }

    /** A gain's or a bias's address, or for none the null pointer. */
    long address(@Nullable Weight vector) {
        return vector == null ? 0 : matrix(vector).codes();
    }

    /** The keys, with the values after them. */
    long address(Op.Cache cache) {
        return requireNonNull(caches.get(cache));
    }

    /** The address of a copy of these values. */
    long address(List<Float> values) {
        return constants.computeIfAbsent(values, _ -> {
            MemorySegment host = holdings.allocatePinned((long) Float.BYTES * Math.max(1, values.size()));
            for (int i = 0; i < values.size(); i++) {
                host.setAtIndex(JAVA_FLOAT, i, values.get(i));
            }
            long address = holdings.allocate(host.byteSize());
            driver().call(NativeFunction.COPY_TO_DEVICE, address, host.address(), host.byteSize(), stream);
            driver().call(NativeFunction.STREAM_SYNCHRONIZE, stream);
            return address;
        });
    }

    DeviceMatrix matrix(Weight weight) {
        return backend.held(weight);
    }

    Runnable launch(String kernel, Kernels.Grid grid, Number... arguments) {
        return backend.kernels().prepare(kernel, grid, stream, arena, arguments);
    }

    /** Writes the rows of a weight that {@code ids} name, or with null ids its first rows, as fp32. */
    Runnable decodeRows(long out, Weight weight, long ids, int rows) {
        DeviceMatrix matrix = matrix(weight);
        return launch(
                "decode_rows",
                Kernels.Grid.ofRuns(rows, weight.columns(), 8),
                out,
                matrix.codes(),
                matrix.scales(),
                matrix.pitch(),
                code(matrix.encoding()),
                ids,
                rows,
                weight.columns());
    }

    /** Writes {@code activation(x + bias) + residual}, the bias being one row. */
    Runnable finish(Tensor out, long x, long bias, Activation activation, long residual) {
        return launch(
                "finish",
                Kernels.Grid.ofRuns(1, out.size(), 4),
                address(out),
                x,
                bias,
                residual,
                out.size(),
                out.columns(),
                code(activation));
    }

    /** The kernels' enums are in the same order, which the conformance kit would show if they weren't. */
    @SuppressWarnings("EnumOrdinal")
    static int code(Enum<?> value) {
        return value.ordinal();
    }

    Gpu gpu() {
        return backend.gpu();
    }

    NativeLibrary driver() {
        return gpu().driver();
    }

    Holdings holdings() {
        return holdings;
    }

    long stream() {
        return stream;
    }
}
