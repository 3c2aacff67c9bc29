package dev.tensorgauge.cuda;

import java.util.List;

/** Device memory that a plan needs, before {@link BufferLayout} has given it a place. Each is equal only to itself. */
final class Buffer {
    /** What a buffer holds before any launch writes to it. */
    enum Start {
        UNDEFINED,
        ZEROS,
        CONSTANTS
    }

    final long bytes;
    final Start start;
    final List<Float> constants;

    private Buffer(long bytes, Start start, List<Float> constants) {
        this.bytes = bytes;
        this.start = start;
        this.constants = constants;
    }

    /** Memory that a launch fills, and that is free for others once no launch needs it. */
    static Buffer temporary(long bytes) {
        return new Buffer(bytes, Start.UNDEFINED, List.of());
    }

    /** Whole words that start as zeros, and last as long as the plan. */
    static Buffer zeroed(long bytes) {
        return new Buffer(bytes, Start.ZEROS, List.of());
    }

    static Buffer of(List<Float> constants) {
        return new Buffer((long) Float.BYTES * Math.max(1, constants.size()), Start.CONSTANTS, constants);
    }

    Address address() {
        return new Address(this, 0);
    }
}
