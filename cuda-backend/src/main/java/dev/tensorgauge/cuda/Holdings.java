package dev.tensorgauge.cuda;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** What one owner has taken from the driver, to be given back in reverse order. Used with the context current. */
@SuppressWarnings("restricted")
final class Holdings implements AutoCloseable {
    private final Gpu gpu;
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final AtomicLong bytes = new AtomicLong();

    Holdings(Gpu gpu) {
        this.gpu = gpu;
    }

    /** Cleans up after a failure, without hiding it behind a second one. */
    static void undoAfter(Throwable failure, Runnable cleanUp) {
        try {
            cleanUp.run();
        } catch (RuntimeException second) {
            failure.addSuppressed(second);
        }
    }

    /** A handle from a function that gives it through its first argument. */
    long create(NativeLibrary library, NativeFunction create, NativeFunction destroy, long... arguments) {
        long handle = library.resultFirst(create, arguments);
        releases.push(library.prepare(destroy, handle));
        return handle;
    }

    long create(NativeFunction create, NativeFunction destroy, long... arguments) {
        return create(gpu.driver(), create, destroy, arguments);
    }

    /** Device memory, aligned to 256 bytes and not cleared. */
    long allocate(long size) {
        long address = create(NativeFunction.ALLOCATE, NativeFunction.FREE, size);
        account(size);
        releases.push(() -> account(-size));
        return address;
    }

    /** Host memory that the device copies from directly. The owner must not touch it after closing. */
    MemorySegment allocatePinned(long size) {
        return MemorySegment.ofAddress(create(NativeFunction.ALLOCATE_PINNED, NativeFunction.FREE_PINNED, size))
                .reinterpret(size);
    }

    /** A stream that doesn't wait for other libraries' work on the default one. */
    long createStream() {
        return create(
                NativeFunction.STREAM_CREATE, NativeFunction.STREAM_DESTROY, Constant.CU_STREAM_NON_BLOCKING.value);
    }

    /** Ordinary native memory. */
    @SuppressWarnings("MustBeClosedChecker") // close() does it.
    Arena createArena() {
        Arena arena = Arena.ofShared();
        releases.push(arena::close);
        return arena;
    }

    private void account(long change) {
        bytes.addAndGet(change);
        gpu.heldBytes().addAndGet(change);
    }

    long deviceBytes() {
        return bytes.get();
    }

    @Override
    public void close() {
        List<Runnable> all = List.copyOf(releases);
        releases.clear();
        synchronized (Context.CAPTURE_LOCK) {
            runAll(all);
        }
    }

    /** Tries every release, and then throws the first failure. */
    static void runAll(List<Runnable> releases) {
        Iterator<Runnable> rest = releases.iterator();
        try {
            while (rest.hasNext()) {
                rest.next().run();
            }
        } catch (RuntimeException failure) {
            rest.forEachRemaining(release -> undoAfter(failure, release));
            throw failure;
        }
    }
}
