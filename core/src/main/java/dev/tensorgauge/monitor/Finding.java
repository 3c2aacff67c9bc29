package dev.tensorgauge.monitor;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong with a training run.
 *
 * @param subject what it is about: a metric's key, a part of the step, a kind of memory, or "" for the whole run
 * @param message the evidence, and what to try
 * @param share of the wall clock, for a finding about time
 * @param steps where it happened, counted as the monitor counts them; the first 100 at most
 */
public record Finding(
        Kind kind, String subject, String message, @Nullable Double share, List<Long> steps) {
    /** The gravest come first. Later releases may add kinds. */
    public enum Kind {
        /** A metric became NaN or infinite. */
        NON_FINITE,
        /** A loss has risen far above its best, and stays there. */
        DIVERGING,
        /** The heap, native memory or the device's memory keeps growing. */
        LEAK,
        /** The validation loss has turned up while the training loss falls. */
        OVERFITTING,
        /** The loop spends much of its time waiting for data. */
        INPUT_BOUND,
        /** Some steps take many times as long as the others. */
        STALLS,
        /** Steps take longer than they did. */
        SLOWING,
        /** The accelerator has little to do. */
        IDLE_DEVICE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static final Comparator<Finding> GRAVEST_FIRST =
            Comparator.comparing(Finding::kind).thenComparing(Finding::subject).thenComparing(Finding::message);

    public Finding {
        Stream.of(kind, subject, message).forEach(Objects::requireNonNull);
        steps = List.copyOf(steps);
    }

    @Override
    public String toString() {
        return kind + ": " + message;
    }
}
