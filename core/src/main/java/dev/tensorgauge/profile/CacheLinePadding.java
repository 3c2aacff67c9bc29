package dev.tensorgauge.profile;

/**
 * Keeps a subclass's fields off the cache line of whatever lies before it in memory. A thread's first span allocates
 * its own state right beside nodes that every thread reads, and each write to it would take that line from them all.
 */
@SuppressWarnings("unused")
abstract class CacheLinePadding {
    // The int fills the gap behind the header, where a subclass's field would otherwise go.
    private int gap;
    private long p0, p1, p2, p3, p4, p5, p6, p7;
}
