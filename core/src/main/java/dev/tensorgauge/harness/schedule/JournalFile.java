package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.internal.Json;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A journal that one run has open. Records are only appended, so a row costs the same however many came before it. */
final class JournalFile implements AutoCloseable {
    // Closing any handle on a file drops the process's lock on it, so a second run in this JVM must not even open it.
    private static final Set<Path> IN_USE = ConcurrentHashMap.newKeySet();

    private final Path path;
    private @Nullable RandomAccessFile file;
    private boolean broken;

    JournalFile(Path given) {
        path = given.toAbsolutePath().normalize();
        if (!IN_USE.add(path)) {
            throw inUse();
        }
    }

    /** Locks it against other processes, and cuts off a last record that a kill tore. */
    void lock() {
        try {
            release();
            file = new RandomAccessFile(path.toFile(), "rw");
            if (file.getChannel().tryLock() == null) {
                throw inUse();
            }
            long end = file.length();
            for (byte[] piece = new byte[1 << 16]; end > 0; ) {
                int length = (int) Math.min(end, piece.length);
                file.seek(end - length);
                file.readFully(piece, 0, length);
                int newline = new String(piece, 0, length, StandardCharsets.ISO_8859_1).lastIndexOf('\n');
                end -= length - (newline + 1);
                if (newline >= 0) {
                    break;
                }
            }
            file.setLength(end);
            file.seek(end);
        } catch (IOException e) {
            giveUp(e);
        }
    }

    private IllegalArgumentException inUse() {
        return new IllegalArgumentException(path + " is the journal of a run that is still going; give another file");
    }

    void append(Map<String, ?> record) {
        try {
            if (file != null && !broken) {
                // Not the channel, which an interrupt would close.
                OutputStream out = new BufferedOutputStream(new FileOutputStream(file.getFD()));
                Json.write(record, out);
                out.write('\n');
                out.flush();
                file.getFD().sync();
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** A file that can't be written costs the run its safety net, but not its results. */
    private void giveUp(IOException cause) {
        broken = true;
        System.getLogger(JournalFile.class.getName())
                .log(System.Logger.Level.WARNING, "could not keep the finished rows in " + path + " (" + cause + ")");
    }

    private void release() throws IOException {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    @Override
    public void close() {
        try {
            release();
        } catch (IOException e) {
            giveUp(e);
        } finally {
            IN_USE.remove(path);
        }
    }
}
