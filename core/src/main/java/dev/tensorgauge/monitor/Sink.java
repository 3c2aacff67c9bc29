package dev.tensorgauge.monitor;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Receives a monitor's events, in order, on a thread of its own, so that it can't stall the loop. It is flushed ten
 * times a second, and closed with the monitor. Any lambda will do as a subscriber.
 */
@FunctionalInterface
public interface Sink extends Closeable {
    void accept(TrainingEvent event) throws IOException;

    /** Hears of a finding when it first arises. */
    default void acceptFinding(Finding finding) throws IOException {}

    /** Hears of the run's hyperparameters, if it has any, before the first event. */
    default void acceptHyperparameters(Map<String, String> hyperparameters) throws IOException {}

    /** If this throws, the events since the last flush are counted as lost. */
    default void flush() throws IOException {}

    @Override
    default void close() throws IOException {}

    /** A subscriber to findings alone. */
    static Sink findings(Consumer<Finding> subscriber) {
        return new Sink() {
            @Override
            public void accept(TrainingEvent event) {}

            @Override
            public void acceptFinding(Finding finding) {
                subscriber.accept(finding);
            }
        };
    }

    /** Appends one JSON object a line. */
    static Sink jsonLines(Path file) throws IOException {
        return new JsonLinesSink(file);
    }

    /** Writes a new event file into a folder, for {@code tensorboard --logdir}. */
    static Sink tensorBoard(Path folder) throws IOException {
        return new TensorBoardSink(folder);
    }

    /** Writes a trace for Perfetto or Chrome, in place of any file of that name. */
    static Sink chromeTrace(Path file) throws IOException {
        return new ChromeTraceSink(file);
    }

    /** Adds events to whichever Flight Recorder recordings are running. */
    static Sink flightRecorder() {
        return new FlightRecorderSink();
    }
}
