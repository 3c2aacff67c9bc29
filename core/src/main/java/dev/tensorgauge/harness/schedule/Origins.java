package dev.tensorgauge.harness.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.internal.Sha256;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelOrigin;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Provenance;
import dev.tensorgauge.report.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds out what a run measured. None of it is worth a run's results, so what can't be found out is left absent. */
final class Origins {
    private static final int GIT_SECONDS = 10;

    /** The code in a JVM doesn't change, so git is asked once. */
    private static final class WorkingFolder {
        static final Optional<Provenance.Commit> COMMIT = commitIn(Path.of("").toAbsolutePath());
    }

    private Origins() {}

    static Optional<Provenance.Commit> commit(@Nullable Path project) {
        return project == null ? WorkingFolder.COMMIT : commitIn(project);
    }

    private static Optional<Provenance.Commit> commitIn(Path folder) {
        return git(folder, "log", "-1", "--no-show-signature", "--format=%H %ct")
                .map(line -> line.strip().split(" ", -1))
                .filter(words -> words.length == 2 && words[1].matches("\\d{1,12}"))
                .map(words -> new Provenance.Commit(
                        words[0],
                        Instant.ofEpochSecond(Long.parseLong(words[1])).toString(),
                        git(folder, "diff", "--quiet", "--no-ext-diff", "HEAD", "--")
                                .isEmpty()));
    }

    /** What it prints, if it succeeds. That must be short, since it is read after git has ended. */
    private static Optional<String> git(Path folder, String... arguments) {
        List<String> command = new ArrayList<>(List.of("git", "--no-optional-locks", "-C", folder.toString()));
        command.addAll(List.of(arguments));
        try {
            Process git = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try {
                return git.waitFor(GIT_SECONDS, TimeUnit.SECONDS) && git.exitValue() == 0
                        ? Optional.of(new String(git.getInputStream().readAllBytes(), UTF_8))
                        : Optional.empty();
            } finally {
                git.destroy();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (IOException noGit) {
            return Optional.empty();
        }
    }

    static Provenance of(Plan plan, Provenance.@Nullable Commit commit, List<Result> rows) {
        Map<String, ModelOrigin> models = new HashMap<>();
        for (Model model : plan.models()) {
            try {
                if (rows.stream().anyMatch(row -> row.isOk() && row.model().equals(model.name()))) {
                    model.origin().ifPresent(origin -> models.put(model.name(), origin));
                }
            } catch (RuntimeException gone) {
                System.getLogger(Origins.class.getName())
                        .log(System.Logger.Level.WARNING, "could not read the weights of " + model.name(), gone);
            }
        }
        Scoring scoring = plan.goals().scoring();
        List<String> texts = plan.job().texts().isEmpty()
                ? plan.goals().accuracyTexts()
                : plan.job().texts();
        return new Provenance(
                commit,
                scoring != null ? scoring.fingerprint() : texts.isEmpty() ? null : Sha256.ofLines(texts),
                models);
    }
}
