package dev.tensorgauge.engine.checkpoint;

import dev.tensorgauge.hub.HubAddress;
import dev.tensorgauge.hub.HubRepository;
import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.text.Config;
import dev.tensorgauge.text.ModelFiles;
import dev.tensorgauge.text.SentenceSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a checkpoint's files come from. */
public sealed interface Source {
    /** A file by its name in the checkpoint, downloaded if need be; empty if there is none. */
    Optional<Path> file(String name, LoadProfile profile);

    /** Whether it has a file, without downloading it. */
    default boolean has(String name) {
        return file(name, LoadProfile.off()).isPresent();
    }

    /** If a file seems absent only because the hub could not be asked: why, with the remedy. */
    default Optional<String> whyUnknown(String name) {
        return Optional.empty();
    }

    /** Why these files may not be those that were asked for. */
    default List<String> fallbacks() {
        return List.of();
    }

    /** What {@link #of} would turn into these very files again, from any working directory. */
    String pinned();

    default ModelFiles files(LoadProfile profile) {
        return name -> file(name, profile);
    }

    default SentenceSetup sentences(LoadProfile profile) {
        return this instanceof Carried(Preset preset)
                ? SentenceSetup.of(SentenceSetup.Mode.named(preset.pooling()).orElseThrow(), true, true)
                : SentenceSetup.read(files(profile));
    }

    default Config config(LoadProfile profile) {
        return Config.read(file("config.json", profile)
                .orElseThrow(() -> new IllegalArgumentException(pinned()
                        + " has no config.json; give the folder or hub id of a model that transformers saved")));
    }

    /** Reads a folder, a file in one, a preset's name, a hub id with an optional {@code @revision}, or a hub URL. */
    static Source of(String given, boolean configAlone, HubSettings settings, HubRepository.Progress progress) {
        String text = Require.named(given, "the model").strip();
        Optional<HubAddress> url = HubAddress.parse(text);
        if (url.isPresent()) {
            return Hub.at(url.get(), settings, progress);
        }
        Optional<Preset> preset = Preset.named(text);
        Path path = Path.of(text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text);
        // An unrelated folder or file that happens to be called "gpt2" doesn't hide the preset.
        if (preset.isPresent() ? Files.exists(path.resolve("config.json")) : Files.exists(path)) {
            return Folder.at(path);
        }
        if (preset.isPresent()) {
            return configAlone ? new Carried(preset.get()) : hub(preset.get().hubId(), "main", settings, progress);
        }
        String[] parts = text.split("@", 2);
        if (!HubRepository.isId(parts[0]) || parts[0].matches(".*\\.(safetensors|json)")) {
            throw new IllegalArgumentException("unknown model '" + text
                    + "': no such folder or file; give a folder, a hub id such as owner/name, or one of "
                    + Preset.all().stream().map(Preset::name).collect(Collectors.joining(", ")));
        }
        return hub(parts[0], parts.length == 2 ? parts[1] : "main", settings, progress);
    }

    private static Source hub(String id, String revision, HubSettings settings, HubRepository.Progress progress) {
        return Hub.at(new HubAddress(id, revision, ""), settings, progress);
    }

    /** A folder on this machine; {@code weights} is the file that the user pointed at, if not the usual one. */
    record Folder(Path path, @Nullable String weights) implements Source {
        static Folder at(Path given) {
            Path path = given.toAbsolutePath().normalize();
            if (Files.isDirectory(path)) {
                return new Folder(path, null);
            }
            String name = String.valueOf(path.getFileName());
            if (!name.matches("(?i).*\\.(safetensors|json)")) {
                throw new IllegalArgumentException(given
                        + (name.matches("(?i).*\\.onnx")
                                ? " is an ONNX file; give it to bench, suite or gate, or to OnnxModel.of"
                                : " is not a safetensors file; give a folder with config.json and model.safetensors"));
            }
            boolean standsAlone = name.matches("(?i).*\\.safetensors") && !name.matches(".*-\\d+-of-\\d+\\..*");
            return new Folder(Objects.requireNonNull(path.getParent()), standsAlone ? name : null);
        }

        @Override
        public Optional<Path> file(String name, LoadProfile profile) {
            String actual = weights != null && name.equals(TensorStore.SINGLE_FILE) ? weights : name;
            return Optional.of(path.resolve(HubRepository.requireRelative(actual, "file")))
                    .filter(Files::exists);
        }

        @Override
        public String pinned() {
            return (weights == null ? path : path.resolve(weights)).toString();
        }
    }

    /** A model on the hub, at the top of its repository or in a {@code folder}, which then ends in a slash. */
    record Hub(String id, String folder, HubRepository repository) implements Source {
        /** The page of one of a checkpoint's usual files stands for the checkpoint. */
        static Hub at(HubAddress address, HubSettings settings, HubRepository.Progress progress) {
            String last = address.path().replaceFirst(".*/", "");
            boolean isUsual = last.matches("model(-\\d+-of-\\d+)?\\.safetensors|.*\\.(json|md|txt)|\\.gitattributes");
            if (!isUsual && last.matches("(?i).*\\.(safetensors|bin|gguf|onnx|h5|pt|pth|msgpack)")) {
                throw new IllegalArgumentException(
                        address.id() + "'s " + last
                                + " is not the model.safetensors that would be loaded; give the model's own page, or download that file and give its path");
            }
            String folder =
                    isUsual ? address.path().replaceFirst("[^/]*$", "") : last.isEmpty() ? "" : address.path() + "/";
            return new Hub(
                    address.id(),
                    folder,
                    new HubRepository(address.id(), address.revision(), settings, progress)
                            .anchoredAt(folder + "config.json"));
        }

        @Override
        public Optional<Path> file(String name, LoadProfile profile) {
            return repository.file(folder + name, profile);
        }

        @Override
        public boolean has(String name) {
            return repository.has(folder + name);
        }

        @Override
        public Optional<String> whyUnknown(String name) {
            return Optional.of(repository.trouble()).filter(_ -> repository.isUnknown(folder + name));
        }

        @Override
        public List<String> fallbacks() {
            return repository.fallbacks();
        }

        @Override
        public String pinned() {
            return folder.isEmpty()
                    ? id + "@" + repository.commit()
                    : "hf.co/" + id + "/tree/" + repository.commit() + "/" + folder;
        }
    }

    /** A preset's own config, and no files. */
    record Carried(Preset preset) implements Source {
        @Override
        public Optional<Path> file(String name, LoadProfile profile) {
            return Optional.empty();
        }

        @Override
        public Config config(LoadProfile profile) {
            return preset.config();
        }

        @Override
        public String pinned() {
            return preset.name();
        }
    }
}
