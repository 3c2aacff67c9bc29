package dev.tensorgauge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run's finished rows, kept in a file that is a whole report at every moment, and from which the run can go on.
 *
 * <p>Rows of runs that were set up differently must never meet in one report, so the file carries a fingerprint of
 * everything that shapes a row.
 */
final class Journal {
    private static final String UNFINISHED = "the run did not get this far; resume it";
    private static final String FINGERPRINT = "resume_fingerprint";

    private final @Nullable Path file;
    private final Settings settings;
    private final String timestamp;
    private final String fingerprint;
    private final Map<String, Result> rows = new LinkedHashMap<>();
    private final Map<String, Result> earlier = new HashMap<>();
    // The fingerprint of each model's recipe by its name, and of the settings under the empty name.
    private final Map<String, String> sources = new LinkedHashMap<>();
    private @Nullable Environment earlierEnvironment;
    private boolean warned;

    /** With no file in the settings, it keeps nothing. */
    Journal(Settings settings, String timestamp) {
        this.file = settings.journal;
        this.settings = settings;
        this.timestamp = timestamp;
        fingerprint = file == null ? "" : fingerprint(settings);
        if (file != null && Files.exists(file)) {
            resume(file);
        }
    }

    private static String fingerprint(Settings settings) {
        Environment here = Environment.current();
        String all = Json.write(Arrays.asList(
                here.cpu(),
                here.processors(),
                here.jdk(),
                here.jvmFlags(),
                here.tensorgauge(),
                settings.pacing(),
                settings.seed,
                settings.queueCapacity,
                settings.replayed,
                settings.accuracyTexts,
                settings.forks,
                settings.forkOptions.flags(),
                settings.forkOptions.java().toString(),
                settings.forkOptions.classPath().orElse(""),
                String.valueOf(settings.budget)));
        return UUID.nameUUIDFromBytes(all.getBytes(UTF_8)).toString();
    }

    private void resume(Path file) {
        String json = TextFiles.read(file);
        Report report = Json.readVersioned(json, Report.FORMAT_VERSION, Report.class, file.toString());
        JsonNode marks = Json.parse(json, file.toString()).path(FINGERPRINT);
        if (!marks.path("").asText().equals(fingerprint)) {
            throw new IllegalArgumentException(file + " was not left by this run: its settings, JVM or machine differ;"
                    + " repeat the first run's, or give a new file");
        }
        marks.properties()
                .forEach(mark -> sources.put(mark.getKey(), mark.getValue().asText()));
        earlierEnvironment = report.environment();
        report.results().stream().filter(Result::isOk).forEach(row -> earlier.put(row.label(), row));
        rows.putAll(earlier);
    }

    /** Notes the rows to come, so that an unfinished report shows what it lacks. */
    void expect(Grid grid) {
        if (file == null) {
            return;
        }
        Model model = grid.model();
        String source = UUID.nameUUIDFromBytes(
                        Json.write(model.recipe().stream().toList()).getBytes(UTF_8))
                .toString();
        if (!sources.getOrDefault(model.name(), source).equals(source)) {
            throw new IllegalArgumentException(file + " holds rows of another " + model.name()
                    + ": its source or its weights differ; repeat the first run's model, or give a new file");
        }
        sources.put(model.name(), source);
        for (Variant variant : grid.variants()) {
            for (Case each : grid.cases()) {
                Result pending = Row.ended(model.name(), variant, each, Status.SKIPPED, UNFINISHED);
                rows.putIfAbsent(pending.label(), pending);
            }
        }
    }

    /** The row, if an earlier run finished it. */
    Optional<Result> earlier(String model, Variant variant, Case each) {
        return Optional.ofNullable(
                earlier.get(new Row(model, variant, each).build().label()));
    }

    /** That of the JVMs that measured the earlier rows. */
    Optional<Environment> environment() {
        return Optional.ofNullable(earlierEnvironment);
    }

    /** A file that can't be written costs the run its safety net, but not its results. */
    void record(List<Result> finished, Supplier<Environment> environment) {
        if (file == null) {
            return;
        }
        finished.forEach(row -> rows.put(row.label(), row));
        sources.put("", fingerprint);
        Advisor.Advised advised = Advisor.of(List.copyOf(rows.values()), List.of(), null, settings);
        Report report =
                new Report(timestamp, environment.get(), settings.budget != null, advised.summary(), advised.results());
        try {
            TextFiles.write(file, Json.writeVersioned(Report.FORMAT_VERSION, report, Map.of(FINGERPRINT, sources)));
        } catch (IOException e) {
            if (!warned) {
                warned = true;
                System.getLogger(Journal.class.getName())
                        .log(
                                System.Logger.Level.WARNING,
                                "could not keep the finished rows in " + file + " (" + e + ")");
            }
        }
    }
}
