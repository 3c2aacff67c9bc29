package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Units;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Whether memory keeps growing.
 *
 * @param bytesPerSecond the slope of its floor; null until there are enough readings
 */
public record Leak(Verdict verdict, @Nullable Double bytesPerSecond) {
    static final Leak UNKNOWN = new Leak(Verdict.UNKNOWN, null);

    /** In rising order of concern. */
    public enum Verdict {
        /** Too few readings; for the heap, too few collections. */
        UNKNOWN,
        STABLE,
        /** The heap grows, but no full collection has shown that what it holds is live. */
        SUSPECTED,
        LEAKING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public String toString() {
        return verdict + (bytesPerSecond == null ? "" : " (" + Units.bytes(bytesPerSecond) + "/s)");
    }
}
