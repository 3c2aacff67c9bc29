package dev.tensorgauge.monitor;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What the process tells about itself. Tests supply their own. */
interface Vitals {
    enum Memory {
        /** As the last collection left it, which may include garbage. */
        HEAP,
        NATIVE,
        DEVICE
    }

    /** What is taken, and what can still be taken before the limit, if that is known. */
    record Use(long bytes, @Nullable Long free) {}

    long gcPauseMillis();

    long compileMillis();

    Optional<Use> use(Memory memory);

    /** Runs a full collection, and gives the bytes that it left; empty if this JVM won't run one. */
    OptionalLong collect();

    OptionalDouble deviceUtilization();
}
