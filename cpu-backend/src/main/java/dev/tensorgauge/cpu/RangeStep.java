package dev.tensorgauge.cpu;

/** A step whose items, such as rows, are independent of one another; a task is a run of them. */
record RangeStep(int items, int perTask, int scratchFloats, Body body) implements Step {
    // About two microseconds of work; less is not worth handing to another thread.
    private static final int ELEMENTS_PER_TASK = 8192;

    interface Body {
        void run(int from, int to, Scratch scratch);
    }

    interface RowBody {
        void run(int row, Scratch scratch);
    }

    static Step overRows(int rows, int columns, RowBody body) {
        return new RangeStep(rows, Math.max(1, ELEMENTS_PER_TASK / columns), 0, (from, to, scratch) -> {
            for (int row = from; row < to; row++) {
                body.run(row, scratch);
            }
        });
    }

    /** Each task's elements fit in a scratch panel. */
    static Step overElements(int count, Body body) {
        return new RangeStep(count, ELEMENTS_PER_TASK, ELEMENTS_PER_TASK, body);
    }

    static Step alone(Runnable body) {
        return new RangeStep(1, 1, 0, (_, _, _) -> body.run());
    }

    @Override
    public int tasks() {
        return Math.ceilDiv(items, perTask);
    }

    @Override
    public void run(int task, Scratch scratch) {
        int from = task * perTask;
        body.run(from, from + Math.min(perTask, items - from), scratch);
    }
}
