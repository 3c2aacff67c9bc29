package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * One JSON object for each event. A value that isn't finite is a string, such as "NaN", since JSON has no such number.
 */
final class JsonLinesSink extends FileSink {
    JsonLinesSink(Path path) throws IOException {
        super(path, StandardOpenOption.APPEND);
        if (isRegular && endsInHalfALine(path)) {
            append("\n");
            flush();
        }
    }

    private static boolean endsInHalfALine(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            file.seek(Math.max(0, file.length() - 1));
            return file.length() > 0 && file.read() != '\n';
        }
    }

    @Override
    public void accept(TrainingEvent event) throws IOException {
        String type = event instanceof TrainingEvent.SectionTime
                ? "section"
                : event.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        line(type, event);
    }

    @Override
    public void acceptFinding(Finding finding) throws IOException {
        line("finding", finding);
    }

    @Override
    public void acceptHyperparameters(Map<String, String> hyperparameters) throws IOException {
        line("hyperparameters", Map.of("values", new TreeMap<>(hyperparameters)));
    }

    private void line(String type, Object fields) throws IOException {
        append("{\"type\":\"" + type + "\"," + Json.write(fields).substring(1) + "\n");
    }
}
