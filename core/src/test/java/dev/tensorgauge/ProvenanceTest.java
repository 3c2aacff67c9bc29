package dev.tensorgauge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelOrigin;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Provenance;
import dev.tensorgauge.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProvenanceTest {
    // As sha256sum gives them for "abc", and for "a\nb\n".
    private static final String OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    private static final String OF_TWO_LINES = "911169ddaaf146aff539f58c26c489af3b892dff0fe283c1c264c65ae5aa59a2";

    @TempDir
    Path folder;

    private String git(String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"));
        command.addAll(List.of(arguments));
        return new String(
                        new ProcessBuilder(command)
                                .directory(folder.toFile())
                                .start()
                                .getInputStream()
                                .readAllBytes(),
                        UTF_8)
                .strip();
    }

    private Provenance measured() {
        return Benchmark.of(Model.ofTexts("m", List::size))
                .texts(List.of("a", "b"))
                .project(folder)
                .warmup(0)
                .iterations(1)
                .run()
                .provenance();
    }

    private static JsonNode rowsWithoutWarnings(Report report) throws IOException {
        JsonNode rows = new ObjectMapper().readTree(report.toJson()).required("results");
        rows.forEach(row -> ((ObjectNode) row).remove("warnings"));
        return rows;
    }

    @Test
    void aReportNamesItsCommitAndItsData() throws IOException {
        assertThat(measured()).isEqualTo(new Provenance(null, OF_TWO_LINES, Map.of()));
        Files.writeString(folder.resolve("file"), "one");
        git("init");
        git("add", "file");
        git("commit", "-m", "first");
        assertThat(measured().commit())
                .extracting(Provenance.Commit::id, Provenance.Commit::modified)
                .containsExactly(git("rev-parse", "HEAD"), false);
        Files.writeString(folder.resolve("file"), "other");
        assertThat(measured().commit().modified()).isTrue();
    }

    @Test
    void aJournalTellsWhatItsRunMeasuredEvenBeforeItEnds() throws IOException {
        git("init");
        git("commit", "--allow-empty", "-m", "first");
        Path journal = folder.resolve("journal.json");
        ModelOrigin origin = new ModelOrigin("v1", OF_ABC, null);
        Model plain = Model.ofTexts("m", List::size);
        Benchmark.of(new Model() {
                    @Override
                    public String name() {
                        return plain.name();
                    }

                    @Override
                    public Set<Axis> axes() {
                        return plain.axes();
                    }

                    @Override
                    public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                        return plain.load(variant, profile);
                    }

                    @Override
                    public Optional<ModelOrigin> origin() {
                        return Optional.of(origin);
                    }
                })
                .texts(List.of("a", "b"))
                .project(folder)
                .journal(journal)
                .warmup(0)
                .iterations(1)
                .run();
        assertThat(Report.load(journal).provenance().models()).isEqualTo(Map.of("m", origin));

        Files.write(
                journal,
                Files.readAllLines(journal).stream()
                        .takeWhile(line -> !line.contains("\"row\":"))
                        .toList());
        Provenance early = Report.load(journal).provenance();
        assertThat(early.commit().id()).isEqualTo(git("rev-parse", "HEAD"));
        assertThat(early.dataHash()).isEqualTo(OF_TWO_LINES);
    }

    @Test
    void aRunThatIsResumedAtAnotherCommitNamesNeither() throws IOException {
        git("init");
        git("commit", "--allow-empty", "-m", "first");
        Path journal = folder.resolve("journal.json");
        FakeClock clock = new FakeClock();
        Benchmark benchmark = Benchmark.of(clock.model("a", call -> 10), clock.model("b", call -> 5))
                .clock(clock)
                .project(folder)
                .journal(journal)
                .warmup(1)
                .iterations(400);
        benchmark.run();
        Report atTheSame = benchmark.run();
        assertThat(atTheSame.provenance().commit().id()).isEqualTo(git("rev-parse", "HEAD"));
        assertThat(atTheSame.toString()).doesNotContain("resumed");

        git("commit", "--allow-empty", "-m", "second");
        for (Report atAnother : List.of(benchmark.run(), benchmark.run())) {
            assertThat(atAnother.provenance().commit()).isNull();
            assertThat(atAnother.toString()).contains("resumed");
            assertThat(rowsWithoutWarnings(atAnother)).isEqualTo(rowsWithoutWarnings(atTheSame));
        }
        assertThat(Report.load(journal).provenance().commit()).isNull();
    }

    @Test
    void weightsInTheHubsCacheHaveARevision() throws IOException {
        String revision = "5".repeat(40);
        Path snapshot = Files.createDirectories(folder.resolve("models--a--b/snapshots/" + revision));
        Path weights = Files.writeString(snapshot.resolve("model.safetensors"), "abc");
        assertThat(ModelOrigin.ofFiles(List.of(weights), List.of())).isEqualTo(new ModelOrigin(revision, OF_ABC, null));
    }
}
