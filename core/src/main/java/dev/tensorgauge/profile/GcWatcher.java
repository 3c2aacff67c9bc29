package dev.tensorgauge.profile;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** Tells how full the heap was just before and after each collection: its true peaks, and its floors. */
final class GcWatcher implements AutoCloseable {
    /** A collection; a full one looked at the whole heap, so that what it left is live. */
    record Collection(long usedBefore, long usedAfter, boolean full) {}

    private final Set<String> heapPools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getName)
            .collect(Collectors.toSet());
    private final List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
    private final NotificationListener listener = this::notified;
    private final Consumer<Collection> consumer;
    private final Map<String, Long> lastTold = new HashMap<>();

    GcWatcher(Consumer<Collection> consumer) {
        this.consumer = consumer;
        skipPast();
        collectors.forEach(collector -> {
            if (collector instanceof NotificationEmitter emitter) {
                emitter.addNotificationListener(listener, null, null);
            }
        });
    }

    /** Ignores the collections so far, even if word of them is still on its way. */
    synchronized void skipPast() {
        collectors.forEach(collector -> lastTold.put(collector.getName(), collector.getCollectionCount()));
    }

    /** Tells of the latest collections now, since notifications come late. */
    void catchUp() {
        for (GarbageCollectorMXBean collector : collectors) {
            GcInfo last = collector instanceof com.sun.management.GarbageCollectorMXBean detailed
                    ? detailed.getLastGcInfo()
                    : null;
            if (last != null) {
                tell(collector.getName(), last);
            }
        }
    }

    private void notified(Notification notification, @Nullable Object unused) {
        if (notification.getType().equals(GarbageCollectionNotificationInfo.GARBAGE_COLLECTION_NOTIFICATION)) {
            GarbageCollectionNotificationInfo info =
                    GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            tell(info.getGcName(), info.getGcInfo());
        }
    }

    private void tell(String collector, GcInfo info) {
        long before = used(info.getMemoryUsageBeforeGc());
        boolean isNew;
        synchronized (this) {
            isNew = info.getId() > lastTold.getOrDefault(collector, 0L);
            lastTold.merge(collector, info.getId(), Math::max);
        }
        // The pauses of a concurrent collector come with no sizes.
        if (isNew && before > 0) {
            consumer.accept(new Collection(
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
