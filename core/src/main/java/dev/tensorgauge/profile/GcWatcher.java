package dev.tensorgauge.profile;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import dev.tensorgauge.internal.Jvm;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * Tells how full the heap was just before and after each collection: its true peaks, and its floors.
 *
 * <p>Collections wait in a list until the owner takes them, under its own lock. If the notifying thread carried one to the
 * owner, the owner could ask meanwhile, and find it neither new nor told.
 */
final class GcWatcher implements AutoCloseable {
    /** A collection; a full one looked at the whole heap, so that what it left is live. */
    record Collection(long usedBefore, long usedAfter, boolean full) {}

    private final Set<String> heapPools = Jvm.heapPools();
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
    private final NotificationListener listener = this::notified;
    private final Runnable onNews;
    private final List<Collection> news = new ArrayList<>();
    private final Map<String, Long> lastNotified = new HashMap<>();
    private final Map<String, NavigableSet<Long>> notedEarly = new HashMap<>();

    /** {@code onNews} is run, on the JVM's notifying thread, when there may be something to take. */
    GcWatcher(Runnable onNews) {
        this.onNews = onNews;
        skipPast();
        collectors.forEach(collector -> {
            if (collector instanceof NotificationEmitter emitter) {
                emitter.addNotificationListener(listener, null, null);
            }
        });
    }

    /** Ignores the collections so far, even if word of them is still on its way. */
    synchronized void skipPast() {
        collectors.forEach(collector -> lastNotified.put(collector.getName(), collector.getCollectionCount()));
        news.clear();
    }

    /** Notes each collector's latest collection now, since notifications come late. */
    synchronized void catchUp() {
        for (GarbageCollectorMXBean collector : collectors) {
            GcInfo last = collector instanceof com.sun.management.GarbageCollectorMXBean detailed
                    ? detailed.getLastGcInfo()
                    : null;
            if (last != null) {
                note(collector.getName(), last);
            }
        }
    }

    /** The collections that have not been taken yet. */
    synchronized List<Collection> take() {
        List<Collection> taken = List.copyOf(news);
        news.clear();
        return taken;
    }

    private void notified(Notification notification, @Nullable Object unused) {
        if (notification.getType().equals(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION)) {
            GarbageCollectionNotificationInfo info =
                    GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            synchronized (this) {
                note(info.getGcName(), info.getGcInfo());
                long through =
                        lastNotified.merge(info.getGcName(), info.getGcInfo().getId(), Math::max);
                notedEarlyBy(info.getGcName()).headSet(through, true).clear();
            }
            onNews.run();
        }
    }

    /** Catching up jumps over collections whose notifications are on their way, and those still count when they come. */
    private NavigableSet<Long> notedEarlyBy(String collector) {
        return notedEarly.computeIfAbsent(collector, unseen -> new TreeSet<>());
    }

    private void note(String collector, GcInfo info) {
        long before = used(info.getMemoryUsageBeforeGc());
        boolean isNew = info.getId() > lastNotified.getOrDefault(collector, 0L)
                && notedEarlyBy(collector).add(info.getId());
        // The pauses of a concurrent collector come with no sizes.
        if (isNew && before > 0) {
            news.add(new Collection(
                    before,
                    used(info.getMemoryUsageAfterGc()),
                    collector.matches(".*(Old|MarkSweep|Major Cycles).*|(ZGC|Shenandoah) Cycles")));
        }
    }

    private long used(Map<String, MemoryUsage> pools) {
        return pools.entrySet().stream()
                .filter(pool -> heapPools.contains(pool.getKey()))
                .mapToLong(pool -> pool.getValue().getUsed())
                .sum();
    }

    @Override
    public void close() {
        for (GarbageCollectorMXBean collector : collectors) {
            try {
                if (collector instanceof NotificationEmitter emitter) {
                    emitter.removeNotificationListener(listener);
                }
            } catch (ListenerNotFoundException alreadyClosed) {
                return;
            }
        }
    }
}
