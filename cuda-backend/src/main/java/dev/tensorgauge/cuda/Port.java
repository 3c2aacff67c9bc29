package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One input or output of a plan: its pinned copy on the host, and the transfer between that and the device. */
final class Port {
    final MemorySegment host;
    final boolean isInput;

    /** For an input, queues its upload; for an output, downloads it and waits. */
    final Runnable transfer;

    /** Whether the host has written an input since its last upload. */
    boolean changed;

    private Port(MemorySegment host, boolean isInput, Runnable transfer) {
        this.host = host;
        this.isInput = isInput;
        this.transfer = transfer;
    }

    /** By tensor id. Pinning is slow, so one allocation serves all; outputs are read one at a time and share a part. */
    static @Nullable Port[] of(Graph graph, Map<Tensor, Address> addresses, PlanResources resources) {
        ToLongFunction<Tensor> pointers = tensor -> resources.pointer(requireNonNull(addresses.get(tensor)));
        long inputBytes = graph.inputs().stream().mapToLong(Port::bytes).sum();
        long outputBytes = graph.outputs().stream().mapToLong(Port::bytes).max().orElse(Float.BYTES);
        MemorySegment pinned =
                resources.holdings().allocatePinned(inputBytes + outputBytes).fill((byte) 0);
        NativeLibrary driver = resources.driver();
        Runnable synchronize = driver.prepare(NativeFunction.STREAM_SYNCHRONIZE, resources.stream());
        @Nullable Port[] ports = new Port[graph.tensorCount()];
        for (Tensor output : graph.outputs()) {
            MemorySegment host = pinned.asSlice(inputBytes, bytes(output));
            Runnable download = driver.prepare(
                    NativeFunction.COPY_TO_HOST,
                    host.address(),
                    pointers.applyAsLong(output),
                    bytes(output),
                    resources.stream());
            ports[output.id()] = new Port(host, false, () -> {
                download.run();
                synchronize.run();
            });
        }
        long offset = 0;
        for (Tensor input : graph.inputs()) {
            MemorySegment host = pinned.asSlice(offset, bytes(input));
            Runnable upload = driver.prepare(
                    NativeFunction.COPY_TO_DEVICE,
                    pointers.applyAsLong(input),
                    host.address(),
                    bytes(input),
                    resources.stream());
            ports[input.id()] = new Port(host, true, upload);
            offset += bytes(input);
        }
        return ports;
    }

    private static long bytes(Tensor tensor) {
        return (long) Float.BYTES * tensor.size();
    }
}
