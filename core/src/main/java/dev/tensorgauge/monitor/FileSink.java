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

/** A sink that writes whole records to a file, so that a killed process leaves no half of one behind. */
abstract class FileSink implements Sink {
    private static final int WRITE_ABOVE = 1 << 16;

    final FileChannel file;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    FileSink(Path path, StandardOpenOption mode) throws IOException {
        Path folder = Objects.requireNonNull(path.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE, mode);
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
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
        if (trailer.length > 0) {
            file.position(file.position() - trailer.length);
        }
    }

    @Override
    public final void close() throws IOException {
        try (file) {
            flush();
        }
    }
}
