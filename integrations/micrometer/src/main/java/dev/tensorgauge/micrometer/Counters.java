package dev.tensorgauge.micrometer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Keeps one source's counters from falling or vanishing when it is reset. Not thread-safe. */
final class Counters {
    private final Map<Reading.Key, Double> carried = new HashMap<>();
    private final Map<Reading.Key, Double> sinceReset = new HashMap<>();
    private final boolean resetsAsAWhole;

    /** @param resetsAsAWhole whether one counter that falls or vanishes shows that all have begun again */
    Counters(boolean resetsAsAWhole) {
        this.resetsAsAWhole = resetsAsAWhole;
    }

    void update(Map<Reading.Key, Double> readings) {
        Predicate<Reading.Key> fell = key ->
                readings.getOrDefault(key, resetsAsAWhole ? -1 : Double.MAX_VALUE) < sinceReset.getOrDefault(key, 0.0);
        boolean wasReset = resetsAsAWhole && sinceReset.keySet().stream().anyMatch(fell);
        for (Reading.Key key : List.copyOf(sinceReset.keySet())) {
            if (wasReset || fell.test(key)) {
                carried.merge(key, Objects.requireNonNull(sinceReset.remove(key)), Double::sum);
            }
        }
        readings.forEach((key, value) -> {
            if (key.counter()) {
                sinceReset.put(key, value);
            }
        });
    }

    Map<Reading.Key, Double> totals() {
        Map<Reading.Key, Double> totals = new HashMap<>(carried);
        sinceReset.forEach((key, value) -> totals.merge(key, value, Double::sum));
        return totals;
    }
}
