package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.TreeMap;

/** The Trace Event Format, as a JSON array that is complete after every flush. */
final class ChromeTraceSink extends FileSink {
    private final long process = ProcessHandle.current().pid();

    // Readers hold microseconds in doubles. Counted from 1970 they would round, and a section could end after its step.
    private final long origin = 1_000_000 * System.currentTimeMillis();

    ChromeTraceSink(Path path) throws IOException {
        super(path, StandardOpenOption.TRUNCATE_EXISTING);
        append("["
                + Json.write(Map.of(
                        "ph",
                        "M",
                        "name",
                        "process_name",
                        "cat",
                        "__metadata",
                        "pid",
                        process,
                        "tid",
                        0,
                        "ts",
                        0,
                        "args",
                        Map.of("name", "training"))));
        flush();
    }

    @Override
    byte[] trailer() {
        return "\n]\n".getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void accept(TrainingEvent event) throws IOException {
        if (event instanceof TrainingEvent.SectionTime section) {
            slice(section, section.label(), section.durationNanos(), section.thread());
        } else if (event instanceof TrainingEvent.Step step) {
            slice(step, TrainingMonitor.STEP, step.durationNanos(), step.thread());
        } else if (event instanceof TrainingEvent.Metric metric) {
            counter(metric, metric.key(), metric.value());
        } else if (event instanceof TrainingEvent.Resources resources) {
            for (Map.Entry<String, Double> figure :
                    resources.resources().asSeries().entrySet()) {
                counter(resources, figure.getKey(), figure.getValue());
            }
        }
    }

    private void slice(TrainingEvent event, String name, long nanos, long thread) throws IOException {
        write(event, "X", name, thread, Map.of("dur", nanos / 1e3, "args", Map.of("step", event.step())));
    }

    private void counter(TrainingEvent event, String name, double value) throws IOException {
        if (Double.isFinite(value)) {
            write(event, "C", name, 0, Map.of("args", Map.of("value", value)));
        } else {
            write(event, "I", name + " is " + value, 0, Map.of("s", "p", "args", Map.of("step", event.step())));
        }
    }

    private void write(TrainingEvent event, String phase, String name, long thread, Map<String, Object> more)
            throws IOException {
        Map<String, Object> fields = new TreeMap<>(more);
        fields.putAll(Map.of(
                "ph",
                phase,
                "name",
                name,
                "cat",
                "training",
                "ts",
                (event.epochNanos() - origin) / 1e3,
                "pid",
                process,
                "tid",
                thread));
        append(",\n" + Json.write(fields));
    }
}
