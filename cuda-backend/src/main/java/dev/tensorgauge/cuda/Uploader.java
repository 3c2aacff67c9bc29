package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import java.lang.foreign.MemorySegment;

/** Copies weights to the device through a pinned buffer. For one thread at a time. */
final class Uploader {
    private static final int BUFFER_BYTES = 4 << 20;

    private final Context context;
    private final MemorySegment buffer;
    private final long stream;

    /** Made with the context current. */
    Uploader(Context context, Holdings holdings) {
        this.context = context;
        buffer = holdings.allocatePinned(BUFFER_BYTES);
        stream = holdings.createStream();
    }

    /** Copies a matrix into memory that {@code owner} then holds. */
    DeviceMatrix upload(EncodedMatrix data, Holdings owner) {
        Encoding encoding = data.encoding();
        int pitch = Math.ceilDiv(data.columns(), Encoding.BLOCK) * Encoding.BLOCK;
        return new DeviceMatrix(
                encoding,
                upload(data.codes(), encoding.rowBytes(data.columns()), encoding.rowBytes(pitch), owner),
                encoding.hasScales() ? upload(data.scales(), 1, 1, owner) : 0,
                pitch);
    }

    /** The source may be confined to this thread, so only the driver's calls go through the context. */
    private long upload(MemorySegment source, long rowBytes, long paddedRowBytes, Holdings owner) {
        long total = source.byteSize() / rowBytes * paddedRowBytes;
        long target = context.get(() -> owner.allocate(total));
        for (long done = 0; done < total; done += BUFFER_BYTES) {
            MemorySegment piece = buffer.asSlice(0, Math.min(BUFFER_BYTES, total - done));
            if (rowBytes == paddedRowBytes) {
                piece.copyFrom(source.asSlice(done, piece.byteSize()));
            } else {
                pad(source, rowBytes, paddedRowBytes, done, piece);
            }
            long at = target + done;
            context.run(() -> {
                context.driver().call(NativeFunction.COPY_TO_DEVICE, at, piece.address(), piece.byteSize(), stream);
                context.driver().call(NativeFunction.STREAM_SYNCHRONIZE, stream);
            });
        }
        return target;
    }

    /** Copies rows that are on the device already, and waits. Called with the context current. */
    void copy(DeviceMatrix from, DeviceMatrix to, int rows) {
        NativeLibrary driver = context.driver();
        driver.call(NativeFunction.COPY_ON_DEVICE, to.codes(), from.codes(), from.codeBytes(rows), stream);
        if (from.encoding().hasScales()) {
            driver.call(NativeFunction.COPY_ON_DEVICE, to.scales(), from.scales(), from.scaleBytes(rows), stream);
        }
        driver.call(NativeFunction.STREAM_SYNCHRONIZE, stream);
    }

    /** Fills a piece with the padded rows' bytes from {@code start} on. */
    private static void pad(MemorySegment source, long rowBytes, long paddedRowBytes, long start, MemorySegment piece) {
        piece.fill((byte) 0);
        long end = start + piece.byteSize();
        for (long row = start / paddedRowBytes; row * paddedRowBytes < end; row++) {
            long rowStart = row * paddedRowBytes;
            long from = Math.max(start, rowStart);
            long to = Math.min(end, rowStart + rowBytes);
            if (from < to) {
                MemorySegment.copy(source, row * rowBytes + from - rowStart, piece, from - start, to - from);
            }
        }
    }
}
