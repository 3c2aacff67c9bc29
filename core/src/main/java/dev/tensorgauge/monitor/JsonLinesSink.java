package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/**
 * One JSON object for each event. A value that isn't finite is a string, such as "NaN", since JSON has no such number.
 */
final class JsonLinesSink extends FileSink {
    JsonLinesSink(Path path) throws IOException {
        super(path, StandardOpenOption.APPEND);
    }

    @Override
    public void accept(TrainingEvent event) throws IOException {
        String type = event instanceof TrainingEvent.SectionTime
                ? "section"
                : event.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        append("{\"type\":\"" + type + "\"," + Json.write(event).substring(1) + "\n");
    }
}
