package dev.tensorgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.run.ForkOptions;
import java.io.File;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What takes a JVM of its own: a small heap, a full disk, signals, and the relaunch. */
@Timeout(240)
class ProcessTest {
    private static final String BERT = Tiny.folder("bert").toString();

    @TempDir
    Path folder;

    private ProcessBuilder command(String shell, String flags, String... arguments) {
        assumeTrue(File.separatorChar == '/');
        List<String> command = new ArrayList<>(List.of(
                "bash",
                "-c",
                shell + "exec \"$@\"",
                "bash",
                ForkOptions.inherited().java().toString()));
        command.addAll(Arguments.words(flags));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(folder.toFile());
    }

    private static Run finish(Process process) throws Exception {
        CompletableFuture<String> err = CompletableFuture.supplyAsync(
                () -> process.errorReader().lines().collect(joining("\n")));
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), out, err.get());
    }

    private Run inSmallHeap(String... arguments) throws Exception {
        return finish(command("", "-Xmx256m -XX:TieredStopAtLevel=1 " + VectorModule.FLAG, arguments)
                        .start())
                .expect(2);
    }

    @Test
    void pastALimitTheRefusalIsClearUnderASmallHeap() throws Exception {
        Path model = Tiny.copy("bert", folder);
        byte[] header = ("{\"a\":[" + "[],".repeat(5_000_000) + "[]]}").getBytes(UTF_8);
        Files.write(
                model.resolve("model.safetensors"),
                ByteBuffer.allocate(8 + header.length)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(header.length)
                        .put(header)
                        .array());
        assertThat(inSmallHeap("bench", model.toString()).err()).contains("parsing the header", "raise -Xmx");

        try (RandomAccessFile large =
                new RandomAccessFile(folder.resolve("large.json").toFile(), "rw")) {
            large.setLength(200 << 20);
        }
        assertThat(inSmallHeap("report", "large.json").err()).contains("reading large.json would take");
        Files.writeString(folder.resolve("lines.txt"), "a\n".repeat(10_000_000));
        assertThat(inSmallHeap("bench", BERT, "--texts", "lines.txt").err())
                .contains("the texts of lines.txt would take");
        assertThat(inSmallHeap("bench", "phi-1.5", "--random-weights").err())
                .contains("the weights at fp32 would take 5.28 GB");
    }

    @Test
    void aFullDiskLeavesTheOldReportAndNoHalfCheckpoint() throws Exception {
        String fullDisk = "ulimit -f 8; ";
        String flags = "-XX:-UsePerfData -XX:TieredStopAtLevel=1 " + VectorModule.FLAG;
        Path old = Files.writeString(folder.resolve("report.html"), "the old report");
        String report = Tiny.root()
                .resolve("cli/src/test/resources/format-1/report.json")
                .toString();
        Run run = finish(command(fullDisk, flags, "report", report, "-o", "report.html")
                        .start())
                .expect(3);
        assertThat(run.out()).as("the result is not lost").contains("</html>");
        finish(command(fullDisk, flags, "quantize", BERT, "--precision", "fp16", "-o", "saved")
                        .start())
                .expect(3);
        assertThat(old).hasContent("the old report");
        assertThat(folder.toFile().list()).containsExactly("report.html");
    }

    /** On the class path no manifest applies, so the command relaunches itself. */
    @Test
    void aRelaunchPassesOnFlagsStreamsAndTheExitCode() throws Exception {
        Run doctor = finish(command("export LC_ALL=C; ", "-Xmx77m -Dapi.key=hunter2", "doctor")
                        .start())
                .expect(0);
        assertThat(doctor.out())
                .contains("Vector API module: present", "-Xmx77m", "-Dapi.key=<hidden>", "Backend cuda")
                .matches("[ -~\n]*");
        assertThat(doctor.out() + doctor.err()).doesNotContain("hunter2");

        Process reading = command("", "", "report", "/dev/stdin").start();
        try (OutputStream in = reading.getOutputStream()) {
            in.write("{\"format_version\": 7}".getBytes(UTF_8));
        }
        assertThat(finish(reading).expect(2).err()).contains("format version 7");
    }

    @Test
    @Tag("slow")
    void aSignalLeavesTheFinishedRowsAndTheSuiteResumes() throws Exception {
        Files.writeString(
                folder.resolve("p.json"),
                "{\"iterations\": 3, \"warmup\": 1, \"shapes\": [\"1x4\"], \"precisions\": [\"int8\"]}");
        String[] suite = {"suite", BERT, "--profile", "p.json", "--threads", "1", "-o", "out.json"};
        Process first = command("", "", suite).start();
        Path partial = folder.resolve("out.json.partial.json");
        while (!Files.exists(partial) || !Files.readString(partial).matches("(?s).*\"row\":.*\n")) {
            assertThat(first.isAlive()).isTrue();
            Thread.sleep(10);
        }
        first.toHandle().destroy();
        assertThat(finish(first).expect(143).err()).contains("--resume out.json.partial.json");
        List<Result> left = Report.load(partial).results();
        assertThat(left.getFirst().isOk()).isTrue();

        finish(command(
                                "",
                                "",
                                Stream.concat(Stream.of(suite), Stream.of("--resume", "out.json.partial.json"))
                                        .toArray(String[]::new))
                        .start())
                .expect(0);
        List<Result> all = Report.load(folder.resolve("out.json")).results();
        assertThat(all).hasSize(2).allMatch(row -> row.accuracy() != null && row.recommendation() != null);
        assertThat(all.getFirst().samples()).isEqualTo(left.getFirst().samples());
        assertThat(partial).doesNotExist();
    }
}
