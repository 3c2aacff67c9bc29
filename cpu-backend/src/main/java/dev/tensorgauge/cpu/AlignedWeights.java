package dev.tensorgauge.cpu;

import java.util.Arrays;
import java.util.concurrent.locks.StampedLock;

/**
 * Keeps one model's matrices on {@link CacheLines}. A run first shifts those that a collection has moved off theirs,
 * which copies no more than that collection did. While another plan is reading them it doesn't wait, and leaves that to
 * a later run.
 */
final class AlignedWeights {
    private final StampedLock lock = new StampedLock();
    private volatile Placement[] matrices = {};

    synchronized void add(Placement matrix) {
        if (CacheLines.CAN_BE_FOUND) {
            Placement[] more = Arrays.copyOf(matrices, matrices.length + 1);
            more[matrices.length] = matrix;
            matrices = more;
        }
    }

    /** The weights stay where they are until {@link #endReading} is given what this returns. */
    long beginReading() {
        long writing = areAllOnLines() ? 0 : lock.tryWriteLock();
        if (writing != 0) {
            try {
                for (Placement matrix : matrices) {
                    matrix.moveToALine();
                }
            } finally {
                lock.unlockWrite(writing);
            }
        }
        return lock.readLock();
    }

    void endReading(long stamp) {
        lock.unlockRead(stamp);
    }

    private boolean areAllOnLines() {
        for (Placement matrix : matrices) {
            if (!matrix.isOnALine()) {
                return false;
            }
        }
        return true;
    }

    synchronized void clear() {
        matrices = new Placement[0];
    }
}
