package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.ReportWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/**
 * The readers of untrusted files, as one target for Jazzer and for the seeded tests. Any input must be read, and then be
 * usable, or be refused with an {@link IllegalArgumentException}.
 */
public enum Readers {
    SAFETENSORS("engine/src/test/resources/tiny/gpt2", "model.safetensors"),
    CONFIG("engine/src/test/resources/tiny/llama3", "config.json"),
    QUANTIZED("cli/src/test/resources/format-1/int4-rotated", "model.safetensors"),
    REPORT("cli/src/test/resources/format-1", "report.json");

    private static Readers fuzzed;
    private static Path scratch;

    private final String folder;
    private final String file;

    Readers(String folder, String file) {
        this.folder = folder;
        this.file = file;
    }

    Path sample() {
        return Tiny.root().resolve(folder).resolve(file);
    }

    /** Copies the sample's neighbours, which the reader needs whole. */
    void prepare(Path into) throws IOException {
        for (File neighbour : sample().getParent().toFile().listFiles(File::isFile)) {
            Files.copy(neighbour.toPath(), into.resolve(neighbour.getName()));
        }
    }

    /** Returns whether the input was accepted. */
    boolean read(byte[] input, Path prepared) throws IOException {
        Path written = Files.write(prepared.resolve(file), input);
        if (this == REPORT) {
            return readReport(written);
        }
        Session session;
        try {
            session = Pretrained.of(prepared).open(new Variant("cpu", null, 1));
        } catch (IllegalArgumentException _) {
            return false;
        }
        try (session) {
            assertThat(session.infer(new int[] {0})[0]).isNotEmpty();
        }
        return true;
    }

    private static boolean readReport(Path file) {
        Report report;
        try {
            report = Report.load(file);
        } catch (IllegalArgumentException _) {
            return false;
        }
        ReportWriter.all().forEach(writer -> assertThat(writer.write(report)).isNotEmpty());
        assertThat(Comparison.ofReports(report, report).run().format("html")).isNotEmpty();
        return true;
    }

    public static void fuzzerInitialize(String[] arguments) throws IOException {
        fuzzed = valueOf(arguments[0].toUpperCase(Locale.ROOT));
        scratch = Files.createDirectories(Path.of(arguments[1]));
        fuzzed.prepare(scratch);
        Files.copy(fuzzed.sample(), Path.of(arguments[2], "sample"), StandardCopyOption.REPLACE_EXISTING);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        fuzzed.read(input, scratch);
    }
}
