package dev.tensorgauge.report;

import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.monitor.TrainingSnapshot;
import java.io.IOException;
import java.nio.file.Path;

/** A training run in the formats of a report: HTML, text or JSON. */
public record TrainingReport(TrainingSnapshot snapshot) {

    public static TrainingReport of(TrainingMonitor monitor) {
        return new TrainingReport(monitor.snapshot());
    }

    public String format(String format) {
        return ReportWriter.named(format).write(this);
    }

    /** Saves in the format that the file's extension names. The file is replaced in one step, or not at all. */
    public void save(Path file) throws IOException {
        TextFiles.write(file, ReportWriter.forFile(file).write(this));
    }

    @Override
    public String toString() {
        return snapshot.toString();
    }
}
