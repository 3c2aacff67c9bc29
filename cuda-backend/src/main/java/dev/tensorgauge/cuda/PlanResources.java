package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One plan's device memory, stream and cuBLAS handle, with which launches become calls. Used with the context current. */
final class PlanResources {
    private final Gpu gpu;
    private final Kernels kernels;
    private final NativeLibrary cublas;
    private final Holdings holdings;
    private final BufferLayout layout;
    private final Arena arena;
    private final long stream;
    private final long[] slots;
    private final List<Runnable> clearings = new ArrayList<>();
    private @Nullable Blas blas;

    PlanResources(Gpu gpu, Kernels kernels, NativeLibrary cublas, Holdings holdings, BufferLayout layout) {
        this.gpu = gpu;
        this.kernels = kernels;
        this.cublas = cublas;
        this.holdings = holdings;
        this.layout = layout;
        arena = holdings.createArena();
        stream = holdings.createStream();
        slots = layout.slotBytes().stream().mapToLong(holdings::allocate).toArray();
        for (Buffer buffer : layout.buffers()) {
            long pointer = pointer(buffer.address());
            switch (buffer.start) {
                case ZEROS ->
                    clearings.add(driver().prepare(
                                    NativeFunction.FILL_WORDS, pointer, 0, buffer.bytes / Integer.BYTES, stream));
                case CONSTANTS -> upload(buffer, pointer);
                case UNDEFINED -> {}
            }
        }
    }

    private void upload(Buffer buffer, long pointer) {
        MemorySegment host = holdings.allocatePinned(buffer.bytes);
        for (int i = 0; i < buffer.constants.size(); i++) {
            host.setAtIndex(JAVA_FLOAT, i, buffer.constants.get(i));
        }
        driver().call(NativeFunction.COPY_TO_DEVICE, pointer, host.address(), buffer.bytes, stream);
    }

    /** Queues the clearing of the inputs and the caches. */
    void clear() {
        clearings.forEach(Runnable::run);
    }

    long pointer(Address address) {
        Buffer buffer = address.buffer();
        return address.offset() + (buffer == null ? 0 : slots[layout.slotOf(buffer)]);
    }

    /** A call that queues the launch on the stream. */
    Runnable prepare(Launch launch) {
        return switch (launch) {
            case Launch.Kernel kernel -> kernels.prepare(kernel, this::pointer, stream, arena);
            case Launch.Product product -> blas().prepare(product, this::pointer);
        };
    }

    private Blas blas() {
        if (blas == null) {
            blas = new Blas(cublas, gpu, holdings, stream);
        }
        return blas;
    }

    NativeLibrary driver() {
        return gpu.driver();
    }

    Holdings holdings() {
        return holdings;
    }

    long stream() {
        return stream;
    }
}
