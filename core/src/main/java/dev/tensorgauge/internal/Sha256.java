package dev.tensorgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** SHA-256, in hexadecimal. */
public final class Sha256 {
    private Sha256() {}

    public static MessageDigest digest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Of the texts, each with a line feed after it. */
    public static String ofLines(List<String> lines) {
        MessageDigest digest = digest();
        lines.forEach(line -> digest.update((line + "\n").getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest());
    }

    /** One hash as it is, or of several the hash of their lines. */
    public static String combined(List<String> hashes) {
        return hashes.size() == 1 ? hashes.get(0) : ofLines(hashes);
    }

    /** Of a file, or combined from those of a folder's files in the order of their names. */
    public static String of(Path path) {
        try {
            if (Files.isDirectory(path)) {
                try (Stream<Path> files = Files.list(path)) {
                    return combined(files.sorted().map(Sha256::of).toList());
                }
            }
            // Hugging Face's cache names a large file by this very hash, which saves reading gigabytes.
            Path real = path.toRealPath();
            String name = String.valueOf(real.getFileName());
            if (name.matches("[0-9a-f]{64}") && real.endsWith(Path.of("blobs", name))) {
                return name;
            }
            MessageDigest digest = digest();
            Files.copy(real, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return HexFormat.of().formatHex(digest.digest());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
