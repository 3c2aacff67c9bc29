package dev.tensorgauge.onnx;

import dev.tensorgauge.hub.HubAddress;
import dev.tensorgauge.hub.HubRepository;
import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.hub.OnnxNames;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.text.ModelFiles;
import dev.tensorgauge.text.SentenceSetup;
import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The file that a path, a hub id or a URL names.
 *
 * @param original the model that it was exported from, if only that one says how texts are pooled and cut
 */
record OnnxLocation(Path file, TextFolder.@Nullable Original original, List<String> fallbacks) {

    /** One on the hub is downloaded with its external data, and with the files that say how it takes texts. */
    static OnnxLocation of(String given, HubSettings settings, boolean showsDownloads) {
        String text = given.strip();
        Optional<HubAddress> named = new File(text).exists() ? Optional.empty() : OnnxNames.onTheHub(text);
        if (named.isEmpty()) {
            return new OnnxLocation(
                    Path.of(text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text),
                    null,
                    List.of());
        }
        HubAddress name = named.get();
        HubRepository repository = new HubRepository(
                        name.id(), name.revision(), settings, HubRepository.Progress.shownIf(showsDownloads))
                .anchoredAt(name.path());
        Function<String, Path> required = file -> repository
                .file(file, LoadProfile.off())
                .orElseThrow(() -> new IllegalArgumentException(name.id() + " has no " + file
                        + (repository.isUnknown(file)
                                ? " in the cache, and " + repository.trouble()
                                : "; check the file's name")));
        Path model = OnnxFile.checked(required.apply(name.path()));
        String folder = name.path().replaceFirst("[^/]*$", "");
        for (String data : OnnxFile.externalFiles(model)) {
            OnnxFile.checked(required.apply(folder + data.replaceFirst("^\\./", "")));
        }

        String above = folder.replaceFirst("[^/]*/$", "");
        for (String prefix : List.of(above, folder)) {
            ModelFiles files = file -> repository.file(prefix + file, LoadProfile.off());
            if (files.tokenizer().isPresent()) {
                List.of("config.json", "tokenizer_config.json").forEach(files::file);
                Optional<Path> listing = files.file(SentenceSetup.MODULES);
                listing.ifPresent(own -> SentenceSetup.download(own, files));
                return new OnnxLocation(
                        model, listing.isPresent() ? null : originalOf(files, settings), repository.fallbacks());
            }
        }
        return new OnnxLocation(model, null, repository.fallbacks());
    }

    /** Exporters leave sentence-transformers' files behind, but write in the config what they exported. */
    private static TextFolder.@Nullable Original originalOf(ModelFiles export, HubSettings settings) {
        String id = export.config("config.json")
                .map(config -> config.text("_name_or_path", ""))
                .orElse("");
        if (!id.contains("/") || !HubRepository.isId(id)) {
            return null;
        }
        try {
            HubRepository repository = new HubRepository(id, "main", settings, HubRepository.Progress.shownIf(false));
            ModelFiles files = file -> repository.file(file, LoadProfile.off());
            Path listing = files.file(SentenceSetup.MODULES).orElse(null);
            if (listing == null) {
                return null;
            }
            SentenceSetup.read(files);
            return new TextFolder.Original(id, String.valueOf(listing.getParent()));
        } catch (IllegalArgumentException | UncheckedIOException gone) {
            // It may be private, or only a folder of the exporter's. The report says what is assumed in its place.
            return null;
        }
    }
}
