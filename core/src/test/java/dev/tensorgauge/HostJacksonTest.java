package dev.tensorgauge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.monitor.Sink;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.profile.MemorySummary;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.ForkOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the library in JVMs that have the Jackson of some host in place of ours. */
class HostJacksonTest {
    public static final class Factory implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.ofStreaming(
                    "counter",
                    shape -> 1000,
                    (size, count, sink) -> IntStream.range(0, count).forEach(i -> sink.token()));
        }
    }

    static final class Program {
        public static void main(String[] arguments) throws IOException {
            Path folder = Path.of(arguments[0]);
            Report.load(folder.resolve("ours.json")).save(folder.resolve("again.json"));
            Files.writeString(
                    folder.resolve("training-again.json"),
                    TrainingSnapshot.fromJson(Files.readString(folder.resolve("training.json")))
                            .toJson());
            Report forked = run().forks(1).journal(folder.resolve("journal")).run();
            forked.save(folder.resolve("forked.json"));
            forked.save(folder.resolve("forked.html"));
            ComparisonReport.fromJson(Comparison.ofReports(forked, Report.load(folder.resolve("journal")))
                    .run()
                    .toJson());
            try (MemoryProfiler memory = new MemoryProfiler()) {
                MemorySummary.fromJson(memory.summary().toJson());
            }
            train(Sink.jsonLines(folder.resolve("events.jsonl")));
            System.out.print(new ObjectMapper().version());
        }

        static Benchmark run() {
            return Benchmark.of(Model.fromFactory(Factory.class))
                    .generate(3)
                    .warmup(2)
                    .iterations(20);
        }

        static TrainingSnapshot train(Sink sink) {
            try (TrainingMonitor monitor = TrainingMonitor.builder()
                    .sink(sink)
                    .hyperparameter("rate", 0.1)
                    .build()) {
                monitor.step(1).close();
                monitor.record("loss", 1);
                monitor.record("loss", Double.NaN);
                monitor.endEpoch(1);
                return monitor.snapshot();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2.12.7, annotations-2.12.7 core-2.12.7 databind-2.12.7.2",
        "2.13.5, annotations-2.13.5 core-2.13.5 databind-2.13.5",
        "2.23.0, annotations-2.23 core-2.23.0 databind-2.23.0",
        "2.18., annotations-2.20 core-3.0.0 databind-3.0.0"
    })
    void filesForksAndSinksWork(String version, String jars, @TempDir Path folder) throws Exception {
        Report ours = Program.run().run();
        ours.save(folder.resolve("ours.json"));
        TrainingSnapshot training = Program.train(event -> {});
        Files.writeString(folder.resolve("training.json"), training.toJson());
        String classPath = Stream.of(jars.split(" "))
                .map(jar -> "target/jacksons/jackson-" + jar + ".jar" + File.pathSeparator)
                .collect(Collectors.joining("", "", System.getProperty("java.class.path")));
        Process java = new ProcessBuilder(
                        ForkOptions.inherited().java().toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        Program.class.getName(),
                        folder.toString())
                .redirectErrorStream(true)
                .start();
        String printed = new String(java.getInputStream().readAllBytes(), UTF_8);

        assertThat(java.waitFor()).as(printed).isZero();
        assertThat(printed).contains(version);
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(folder.resolve("again.json").toFile())).isEqualTo(json.readTree(ours.toJson()));
        assertThat(json.readTree(folder.resolve("training-again.json").toFile()))
                .isEqualTo(json.readTree(training.toJson()));
        assertThat(Report.load(folder.resolve("forked.json")).results().get(0).iterations())
                .isEqualTo(20);
        assertThat(folder.resolve("events.jsonl")).content().contains("\"epoch_nanos\"", "non_finite");
    }
}
