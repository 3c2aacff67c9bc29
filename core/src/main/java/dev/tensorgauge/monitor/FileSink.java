package dev.tensorgauge.monitor;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/** A sink that writes whole records to a file, so that neither a killed process nor a full disk leaves half of one behind. */
abstract class FileSink implements Sink {
    // More than a monitor gives it between two flushes, which are thus whole or nothing.
    private static final int WRITE_ABOVE = 1 << 24;

    private final FileChannel file;
    final boolean isRegular;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    FileSink(Path path, StandardOpenOption mode) throws IOException {
        Path folder = Objects.requireNonNull(path.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE, mode);
        isRegular = Files.isRegularFile(path);
    }

    final void append(byte[] record) throws IOException {
        pending.writeBytes(record);
        if (pending.size() > WRITE_ABOVE) {
            flush();
        }
    }

    final void append(String record) throws IOException {
        append(record.getBytes(StandardCharsets.UTF_8));
    }

    /** What must follow the last record for the file to be complete; the next records overwrite it. */
    byte[] trailer() {
        return new byte[0];
    }

    @Override
    public final void flush() throws IOException {
        if (pending.size() == 0) {
            return;
        }
        byte[] trailer = trailer();
        pending.writeBytes(trailer);
        ByteBuffer bytes = ByteBuffer.wrap(pending.toByteArray());
        pending.reset();
        // A pipe has no position, and nothing can be taken back from it.
        long start = isRegular ? file.position() : 0;
        try {
            write(bytes, trailer.length);
        } catch (IOException e) {
            if (isRegular && bytes.position() > 0) {
                file.truncate(start);
                write(ByteBuffer.wrap(trailer), trailer.length);
            }
            throw e;
        }
    }

    private void write(ByteBuffer bytes, int trailerLength) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
        if (trailerLength > 0) {
            file.position(file.position() - trailerLength);
        }
    }

    @Override
    public final void close() throws IOException {
        try (file) {
            flush();
        }
    }
}
