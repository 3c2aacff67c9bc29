package dev.tensorgauge.engine.checkpoint;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.text.Config;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A short name for a hub model, with its config, so that it can run on random weights with no download.
 *
 * @param pooling an encoder's mode of pooling, after which it normalizes
 */
public record Preset(String name, String hubId, Config config, String pooling) {
    /** Read only if a name might be a preset's. */
    private static final class Table {
        static final List<Preset> ALL = load();
    }

    public static List<Preset> all() {
        return Table.ALL;
    }

    public static Optional<Preset> named(String name) {
        return name.contains("/")
                ? Optional.empty()
                : all().stream()
                        .filter(preset -> preset.name.equalsIgnoreCase(name))
                        .findFirst();
    }

    private static List<Preset> load() {
        try (InputStream in = Objects.requireNonNull(Preset.class.getResourceAsStream("presets.json"))) {
            return Json.fields(Json.parse(new String(in.readAllBytes(), StandardCharsets.UTF_8), "presets.json"))
                    .stream()
                    .map(entry -> new Preset(
                            entry.getKey(),
                            entry.getValue().path("hub_id").asText(),
                            new Config(entry.getValue().path("config"), "preset " + entry.getKey()),
                            entry.getValue().path("pooling").asText()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
