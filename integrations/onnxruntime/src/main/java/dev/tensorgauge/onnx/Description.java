package dev.tensorgauge.onnx;

import dev.tensorgauge.model.ModelOrigin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a fresh JVM needs to build an {@link OnnxModel} again.
 *
 * @param files absolute paths, by precision
 * @param fallbacks why the files may not be those that were asked for
 */
record Description(
        String name,
        Map<String, String> files,
        @Nullable String tokenizer,
        TextFolder.@Nullable Original original,
        InputSettings inputs,
        RuntimeSettings runtime,
        List<String> fallbacks) {
    /** With the first tokenizer that lies near one of the files. */
    static Description of(String name, Map<String, Path> files) {
        Map<String, String> paths = new TreeMap<>();
        files.forEach(
                (precision, file) -> paths.put(precision, OnnxFile.checked(file).toString()));
        String tokenizer = paths.values().stream()
                .flatMap(path -> OnnxFile.tokenizerNear(Path.of(path)).stream())
                .map(Path::toString)
                .findFirst()
                .orElse(null);
        return new Description(name, paths, tokenizer, null, InputSettings.NONE, RuntimeSettings.NONE, List.of());
    }

    Description withTexts(@Nullable String newTokenizer, TextFolder.@Nullable Original newOriginal) {
        return new Description(name, files, newTokenizer, newOriginal, inputs, runtime, fallbacks);
    }

    Description with(InputSettings newInputs, RuntimeSettings newRuntime) {
        return new Description(name, files, tokenizer, original, newInputs, newRuntime, fallbacks);
    }

    Description withFallbacks(List<String> newFallbacks) {
        return new Description(name, files, tokenizer, original, inputs, runtime, newFallbacks);
    }

    Optional<TextFolder> textFolder() {
        return Optional.ofNullable(tokenizer).map(file -> new TextFolder(Path.of(file), original));
    }

    ModelOrigin origin() {
        List<Path> weights = new TreeMap<>(files)
                .values().stream()
                        .map(Path::of)
                        .flatMap(file -> Stream.concat(
                                Stream.of(file),
                                OnnxFile.externalFiles(file).stream().map(file::resolveSibling)))
                        .toList();
        return ModelOrigin.ofFiles(
                weights, inputs.files().stream().map(Path::of).toList());
    }
}
