package dev.tensorgauge.report;

import org.jspecify.annotations.Nullable;

/**
 * A row's memory.
 *
 * @param peakRssBytes the process's high-water mark when the row ended
 * @param rssScope "fork" for a JVM that ran this variant alone, or "process" for the whole of the caller's
 * @param nativeBytes what a native runtime has committed outside the JVM's pools since its load began
 * @param heapAllocatedBytesPerCall on all threads
 * @param heapLiveBytes after a full collection, which only a fork is put through
 */
public record Memory(
        @Nullable Long weightsBytes,
        @Nullable Long kvCacheBytes,
        @Nullable Long peakRssBytes,
        String rssScope,
        @Nullable Long nativeBytes,
        @Nullable Double heapAllocatedBytesPerCall,
        @Nullable Long heapLiveBytes,
        long heapCommittedBytes,
        long gcPauses) {
    public static final String FORK = "fork";
    public static final String PROCESS = "process";
}
