package dev.tensorgauge.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Reads text as editors and spreadsheets save it, and writes it so that no crash leaves half a file. */
public final class TextFiles {
    private static final long MAX_BYTES = 256L << 20;

    // The bytes, their decoded characters and the string are all held at once, with room for what is made of them.
    private static final int HEAP_PER_BYTE = 8;

    private TextFiles() {}

    /** Decodes UTF-8, or UTF-16 if a byte order mark or its zero bytes show it. */
    public static String read(Path file) {
        try {
            if (Files.isDirectory(file)) {
                throw new IllegalArgumentException(file + " is a folder; give a file");
            }
            if (Files.size(file) > MAX_BYTES) {
                throw new IllegalArgumentException(file + " has " + Units.bytes((double) Files.size(file))
                        + "; a text file may have 256 MB at most");
            }
            Heap.requireRoom(HEAP_PER_BYTE * Files.size(file), 0, "reading " + file, "use a smaller file");
            byte[] bytes;
            try (InputStream in = Files.newInputStream(file)) {
                // A pipe or a device has no size to check beforehand.
                int most = (int) Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_PER_BYTE);
                bytes = in.readNBytes(most + 1);
                if (bytes.length > most) {
                    throw new IllegalArgumentException(
                            file + " goes on past " + Units.bytes(most) + "; give a smaller file");
                }
            }
            String text =
                    charsetOf(bytes).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(file + " does not exist; check the path", e);
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + " is not UTF-8 or UTF-16 text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new IllegalArgumentException(file + " can't be read (" + e + "); check its permissions", e);
        }
    }

    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length < 2) {
            return StandardCharsets.UTF_8;
        }
        if ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] != 0 && bytes[1] == 0)) {
            return StandardCharsets.UTF_16LE;
        }
        boolean bigEndian = (bytes[0] == -2 && bytes[1] == -1) || (bytes[0] == 0 && bytes[1] != 0);
        return bigEndian ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
    }

    /** Replaces a file in one step, creating its folder if need be. */
    public static void write(Path file, String text) throws IOException {
        boolean exists = Files.exists(file);
        if (exists && !Files.isRegularFile(file)) {
            // A device or a pipe must be written to, not renamed over.
            Files.writeString(file, text);
            return;
        }
        Path target = exists ? file.toRealPath() : file;
        Path temporary = temporaryBeside(target);
        try {
            Files.write(
                    temporary,
                    text.getBytes(StandardCharsets.UTF_8),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.SYNC);
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /** Refuses a file that can't be written now, before a long run rather than after it. */
    public static void requireWritable(Path file) {
        try {
            if (Files.isDirectory(file) || (Files.exists(file) && !Files.isWritable(file))) {
                throw new IOException("it is a folder, or read-only");
            }
            if (!Files.exists(file) || Files.isRegularFile(file)) {
                Files.delete(Files.createFile(temporaryBeside(file)));
                if (!Files.exists(file) && !Files.notExists(file)) {
                    throw new IOException("its name can't be used");
                }
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "can't write " + file + " (" + e.getMessage() + "); choose another path", e);
        }
    }

    /** Deletes a folder of our own making, if it is still there. */
    public static void deleteTree(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    /** An unused name in the same folder, and so on the same file system, as an atomic move needs. */
    public static Path temporaryBeside(Path file) throws IOException {
        Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        return folder.resolve("." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".incomplete");
    }
}
