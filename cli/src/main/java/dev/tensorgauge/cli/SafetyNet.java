package dev.tensorgauge.cli;

import dev.tensorgauge.report.Report;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The file that holds a long run's finished rows until its report is written. */
final class SafetyNet implements AutoCloseable {
    private final Path file;
    private final boolean inherited;
    private final Thread lastWords = new Thread(this::tell);

    private SafetyNet(Path file, boolean inherited) {
        this.file = file;
        this.inherited = inherited;
        Runtime.getRuntime().addShutdownHook(lastWords);
    }

    static SafetyNet resuming(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException(
                    file + " does not exist; give the .partial.json that the interrupted run named");
        }
        return new SafetyNet(file, true);
    }

    /** Beside the output, or else in the working folder; never over what another run left. */
    static SafetyNet beside(@Nullable Path output) {
        boolean isFile = output != null && (!Files.exists(output) || Files.isRegularFile(output));
        Path folder = Files.isWritable(Path.of(".")) ? Path.of("") : Path.of(System.getProperty("java.io.tmpdir"));
        String stem = isFile
                ? String.valueOf(output)
                : folder.resolve("tensorgauge-" + ProcessHandle.current().pid()).toString();
        return new SafetyNet(
                IntStream.iterate(1, number -> number + 1)
                        .mapToObj(number -> Path.of(stem + (number == 1 ? "" : "-" + number) + ".partial.json"))
                        .filter(SafetyNet::claim)
                        .findFirst()
                        .orElseThrow(),
                false);
    }

    /** Creating it is the test, since another run with the same output may be choosing a name at this moment. */
    private static boolean claim(Path file) {
        try {
            Files.createFile(file);
            return true;
        } catch (FileAlreadyExistsException _) {
            return false;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "can't write " + file + " (" + e.getMessage() + "); choose another path", e);
        }
    }

    Path file() {
        return file;
    }

    /** Call once the report is safely written. */
    void release() {
        if (!file.toFile().delete() && Files.exists(file)) {
            System.err.println("warning: could not remove " + file);
        }
    }

    private void tell() {
        if (!inherited && file.toFile().length() == 0) {
            release();
        } else if (Files.exists(file)) {
            System.err.println("\ntensorgauge: the finished rows are in " + file
                    + "; to go on, repeat the command with --resume " + file);
        }
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(lastWords);
            if (!inherited
                    && file.toFile().length() > 0
                    && Report.load(file).summary().ok() == 0) {
                release();
            }
            tell();
        } catch (IllegalStateException _) {
            // The JVM is shutting down, and the hook speaks.
        }
    }
}
