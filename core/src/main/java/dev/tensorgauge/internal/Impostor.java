package dev.tensorgauge.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Recognizes what people download, or check out, in place of a file of weights. */
public final class Impostor {
    private static final int TELLING_BYTES = 64;

    private Impostor() {}

    /** What the file is instead, with the remedy, as the end of a sentence about it. */
    public static Optional<String> whatItIs(Path file) {
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(TELLING_BYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return Optional.of("can't be read (" + e + "); check its permissions");
        }
        // Text may have been saved with a byte order mark, or as UTF-16.
        String text = start.replaceAll("^(\u00ef\u00bb\u00bf|\u00ff\u00fe|\u00fe\u00ff)|\0", "")
                .stripLeading();
        if (text.startsWith("version https://git-lfs")) {
            return Optional.of("is a Git LFS pointer, not the weights; run git lfs pull");
        }
        if (text.matches("(?s)<[!?a-zA-Z]{2}.*")) {
            return Optional.of("is an HTML page, not the weights; download the file itself");
        }
        if (start.startsWith("GGUF") || start.startsWith("PK\3\4")) {
            return Optional.of("is a " + (start.startsWith("GGUF") ? "GGUF" : "PyTorch .bin or zip")
                    + " file under another name; give the weights in the format that the name says");
        }
        return Optional.empty();
    }
}
