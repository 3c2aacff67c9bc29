package dev.tensorgauge.cuda;

/** A launch's blocks along x and along y, its threads in each, and the four-byte words of shared memory in each. */
record Grid(long blocks, int layers, int threads, int sharedWords) {
    static final int WARP = 32;

    private static final int USUAL_THREADS = 128;

    /** Kernels count their threads in 32 bits. */
    private static final long MOST_THREADS = 1L << 32;

    Grid {
        requireAtMost(blocks, Integer.MAX_VALUE, "blocks");
    }

    static Grid ofThreads(long count) {
        requireAtMost(count, MOST_THREADS, "threads");
        return new Grid(Math.ceilDiv(count, USUAL_THREADS), 1, USUAL_THREADS, 0);
    }

    /** A thread for each run of so many columns in each row. */
    static Grid ofRuns(long rows, int columns, int run) {
        return ofThreads(rows * Math.ceilDiv(columns, run));
    }

    /** Whole warps that have at least so many threads, up to a limit. */
    static int threadsFor(long wanted, int most) {
        return Math.clamp(Math.ceilDiv(wanted, WARP) * WARP, WARP, most);
    }

    Grid inLayers(int count) {
        return new Grid(blocks, count, threads, sharedWords);
    }

    private static void requireAtMost(long count, long most, String what) {
        if (count > most) {
            throw new IllegalArgumentException(
                    "a launch of " + count + " " + what + " is over the limit of " + most + "; use a smaller shape");
        }
    }
}
