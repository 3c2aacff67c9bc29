package dev.tensorgauge.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs git and Maven. */
final class Commands {
    private static final int LINES_SHOWN = 25;

    private Commands() {}

    /** Returns what it printed. If it fails, the error is {@code trouble} and the end of that. */
    static String run(Path folder, List<String> command, String trouble) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            process.getOutputStream().close();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                // Maven follows its errors with advice on its own flags.
                List<String> lines = printed.lines()
                        .takeWhile(line -> !line.contains("[ERROR] -> [Help"))
                        .toList();
                throw new IllegalStateException(trouble + "\n"
                        + String.join("\n", lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size())));
            }
            return printed.strip();
        } catch (IOException e) {
            throw new IllegalStateException(
                    "could not run " + command.get(0) + " (" + e.getMessage() + "); install it", e);
        }
    }
}
