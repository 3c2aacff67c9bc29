package dev.tensorgauge.harness.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Circumstances;
import dev.tensorgauge.harness.plan.Conduct;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.internal.JournalLines;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.quality.Answers;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.report.Provenance;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.StoppingRule;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run's finished rows, kept in a file that opens as a report at every moment, and from which the run can go on.
 *
 * <p>Rows of runs that were set up differently must never meet in one report, so the file carries a fingerprint of
 * everything that shapes a row.
 */
final class Journal implements AutoCloseable {
    private static final String UNFINISHED = "the run did not get this far; resume it";

    // Raise this when the records that only a resume reads change, so that older ones are refused and not misread.
    private static final int LAYOUT = 2;

    private final @Nullable JournalFile file;
    private final Map<String, Result> earlier = new HashMap<>();
    private final Map<String, Circumstances> earlierCircumstances = new HashMap<>();
    private final Map<String, List<Fork>> earlierForks = new HashMap<>();
    private final Map<String, Answers> earlierAnswers = new HashMap<>();
    private @Nullable Environment earlierEnvironment;
    private Provenance.@Nullable Commit earlierCommit;

    private record Fork(Result row, Circumstances circumstances) {}

    /** With no file in the plan, it keeps nothing. */
    Journal(Plan plan, List<Candidate> candidates, String timestamp, Environment here) {
        Path path = plan.conduct().journal();
        file = path == null ? null : new JournalFile(path);
        if (path == null || file == null) {
            return;
        }
        try {
            String fingerprint = fingerprint(plan, here);
            Map<String, String> sources = new LinkedHashMap<>();
            candidates.stream()
                    .filter(candidate -> candidate.refusal() == null)
                    .map(Candidate::model)
                    .forEach(model -> sources.computeIfAbsent(
                            model.name(),
                            unseen -> digest(model.recipe().stream().toList())));
            if (path.toFile().length() > 0) {
                requireOfThisRun(path, fingerprint, sources);
            }
            file.lock();
            if (path.toFile().length() > 0) {
                takeOver(Report.load(path));
                // Reading it has dropped the lock.
                file.lock();
            } else {
                file.append(header(plan, fingerprint, timestamp, here));
            }
            // An unfinished report shows what it lacks.
            List<Result> expected = Scheduler.rowsOf(candidates)
                    .map(row -> Row.ended(row, Status.SKIPPED, UNFINISHED))
                    .toList();
            file.append(Map.of("sources", sources, "expected", expected));
        } catch (RuntimeException | Error refusal) {
            file.close();
            throw refusal;
        }
    }

    private static Map<String, @Nullable Object> header(
            Plan plan, String fingerprint, String timestamp, Environment here) {
        Map<String, @Nullable Object> header = new LinkedHashMap<>();
        header.put("journal", fingerprint);
        header.put("format_version", Report.FORMAT_VERSION);
        header.put("timestamp", timestamp);
        header.put("environment", here);
        header.put("profile", plan.goals().profile());
        header.put("budget", Objects.toString(plan.goals().budget(), null));
        return header;
    }

    private static String fingerprint(Plan plan, Environment here) {
        Conduct conduct = plan.conduct();
        return digest(Arrays.asList(
                LAYOUT,
                here.cpu(),
                here.processors(),
                here.jdk(),
                here.jvmFlags(),
                here.tensorgauge(),
                plan.job(),
                describe(conduct.hooks().warmupRule()),
                describe(conduct.hooks().measurementRule()),
                plan.axes().loads().stream()
                        .map(Traffic::queueCapacity)
                        .distinct()
                        .toList(),
                plan.goals().accuracyTexts(),
                Optional.ofNullable(plan.goals().scoring())
                        .map(Scoring::fingerprint)
                        .orElse(""),
                conduct.takesTurns(),
                conduct.forks(),
                conduct.forkOptions().flags(),
                conduct.forkOptions().java().toString(),
                conduct.forkOptions().classPath().orElse(""),
                String.valueOf(plan.goals().budget())));
    }

    /** A rule's class and plain settings. A lambda's name ends in an address, which differs from run to run. */
    private static String describe(@Nullable StoppingRule rule) {
        if (rule == null) {
            return "";
        }
        StringBuilder text = new StringBuilder(rule.getClass().getName().replaceFirst("\\$\\$Lambda.*", ""));
        for (Field field : rule.getClass().getDeclaredFields()) {
            boolean isSetting = Modifier.isFinal(field.getModifiers())
                    && (field.getType().isPrimitive() || field.getType() == Duration.class);
            try {
                text.append(isSetting && field.trySetAccessible() ? " " + field.get(rule) : "");
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }
        return text.toString();
    }

    private static String digest(Object value) {
        return UUID.nameUUIDFromBytes(Json.write(value).getBytes(UTF_8)).toString();
    }

    /** Refuses any other file before a byte of it is changed, and notes what a report would not tell. */
    private void requireOfThisRun(Path path, String fingerprint, Map<String, String> sources) {
        Supplier<IllegalArgumentException> foreign = () -> new IllegalArgumentException(
                path
                        + " was not left by this run: its settings, data, JVM or machine differ; repeat the first run's, or give a new file");
        if (!JournalLines.isJournal(path)) {
            throw foreign.get();
        }
        JournalLines.forEach(path, record -> {
            if (record.has("journal") && !record.path("journal").asText().equals(fingerprint)) {
                throw foreign.get();
            }
            sources.forEach((model, source) -> {
                if (!record.path("sources").path(model).asText(source).equals(source)) {
                    throw new IllegalArgumentException(path + " holds rows of another " + model
                            + ": its source or its weights differ; repeat the first run's model, or give a new file");
                }
            });
            if (record.has("fork")) {
                Fork fork = new Fork(
                        Json.convert(record.path("fork"), Result.class, path.toString()),
                        circumstancesIn(record, path));
                earlierForks
                        .computeIfAbsent(fork.row().label(), unseen -> new ArrayList<>())
                        .add(fork);
            }
            if (record.has("answers")) {
                earlierAnswers.put(
                        record.path("part").asText(),
                        Json.convert(record.path("answers"), Answers.class, path.toString()));
            }
            if (record.has("label")) {
                earlierForks.remove(record.path("label").asText());
                earlierCircumstances.put(record.path("label").asText(), circumstancesIn(record, path));
            }
        });
    }

    private static Circumstances circumstancesIn(JsonNode record, Path path) {
        return Json.convert(record.path("circumstances"), Circumstances.class, path.toString());
    }

    private void takeOver(Report report) {
        report.results().stream().filter(Result::isOk).forEach(row -> earlier.put(row.label(), row));
        earlierEnvironment = earlier.isEmpty() ? null : report.environment();
        earlierCommit = report.provenance().commit();
    }

    /** Whether anything that this run takes over was measured at another commit, or at several. */
    boolean holdsWorkOfAnotherCommitThan(Provenance.@Nullable Commit commit) {
        boolean holdsWork = !(earlier.isEmpty() && earlierForks.isEmpty() && earlierAnswers.isEmpty());
        return holdsWork && !Objects.equals(earlierCommit, commit);
    }

    /** The row, if an earlier run finished it. */
    Optional<Outcome> earlier(RowKey key) {
        return Optional.ofNullable(earlier.isEmpty() ? null : earlier.get(key.label()))
                .map(row -> new Outcome.Measured(
                        key, row, earlierCircumstances.getOrDefault(row.label(), Circumstances.NONE)));
    }

    /** What an earlier run's forks measured of a row that it did not finish. */
    List<Outcome.Measured> earlierForks(RowKey key) {
        return earlierForks.getOrDefault(key.label(), List.of()).stream()
                .map(fork -> new Outcome.Measured(key, fork.row(), fork.circumstances()))
                .toList();
    }

    /** What one fork measured of a row that has more forks to come. */
    void recordFork(Outcome.Measured measured) {
        append(Map.of("fork", measured.row(), "circumstances", measured.circumstances()));
    }

    /** What an earlier run's model answered to a part of the labelled data. */
    Optional<Answers> earlierAnswers(String part) {
        return Optional.ofNullable(earlierAnswers.get(part));
    }

    void recordAnswers(String part, Answers answers) {
        append(Map.of("part", part, "answers", answers));
    }

    /** That of the JVMs that measured the earlier rows. */
    Optional<Environment> environment() {
        return Optional.ofNullable(earlierEnvironment);
    }

    void record(Outcome outcome, Environment environment) {
        Circumstances how =
                outcome instanceof Outcome.Measured measured ? measured.circumstances() : Circumstances.NONE;
        Result row = outcome.row();
        append(Map.of("label", row.label(), "row", row, "circumstances", how, "environment", environment));
    }

    void recordProvenance(Provenance provenance) {
        append(Map.of("provenance", provenance));
    }

    /** Adds what a later pass found to a row, by the name that the field has in JSON. */
    void amend(RowKey row, String field, Object value) {
        append(Map.of("amend", row.label(), "fields", Map.of(field, value)));
    }

    private void append(Map<String, ?> record) {
        if (file != null) {
            file.append(record);
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
