package dev.tensorgauge.model;

import dev.tensorgauge.internal.Sha256;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which weights a model has, so that two reports can tell whether they measured the same. What is not known is null.
 *
 * @param revision such as the commit of its repository on the hub
 * @param weightsSha256 as sha256sum gives it for one file; for several, that of their hashes, one to a line
 * @param inputsSha256 the same, of any files of inputs that belong to the model
 */
public record ModelOrigin(
        @Nullable String revision,
        @Nullable String weightsSha256,
        @Nullable String inputsSha256) {
    private static final Pattern IN_THE_HUBS_CACHE = Pattern.compile("models--[^/\\\\]+.snapshots.([0-9a-f]{40})");

    /** Reads the files. Their revision is known if they are in Hugging Face's cache. */
    public static ModelOrigin ofFiles(List<Path> weights, List<Path> inputs) {
        String revision = weights.stream()
                .flatMap(file -> IN_THE_HUBS_CACHE.matcher(file.toString()).results())
                .map(found -> found.group(1))
                .findFirst()
                .orElse(null);
        return new ModelOrigin(revision, hash(weights), hash(inputs));
    }

    private static @Nullable String hash(List<Path> files) {
        return files.isEmpty()
                ? null
                : Sha256.combined(files.stream().map(Sha256::of).toList());
    }
}
