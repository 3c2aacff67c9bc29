package dev.tensorgauge.cpu;

/**
 * Work that splits into tasks, which may run in any order on any threads. Each output element belongs to one task, and
 * gets the same bits however the work is split.
 */
interface Step {
    int tasks();

    void run(int task, Scratch scratch);

    /** The floats that it needs in each of a thread's scratch panels. */
    default int scratchFloats() {
        return 0;
    }
}
