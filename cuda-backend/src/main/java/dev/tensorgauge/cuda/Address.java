package dev.tensorgauge.cuda;

import org.jspecify.annotations.Nullable;

/** So many bytes into one of a plan's buffers; or with no buffer, a device pointer, such as a weight's. */
record Address(@Nullable Buffer buffer, long offset) {
    static final Address NULL = fixed(0);

    static Address fixed(long pointer) {
        return new Address(null, pointer);
    }

    /** The start of a new {@link Buffer#temporary} one. */
    static Address temporary(long bytes) {
        return Buffer.temporary(bytes).address();
    }

    Address plus(long bytes) {
        return new Address(buffer, offset + bytes);
    }

    boolean isNull() {
        return equals(NULL);
    }
}
