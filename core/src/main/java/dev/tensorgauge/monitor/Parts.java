package dev.tensorgauge.monitor;

import dev.tensorgauge.profile.LatencyProfiler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers the parts that the wall clock is divided into, so that a step's account is one short array. Thread-safe. */
final class Parts {
    static final int BETWEEN_STEPS = 0;
    static final int REST_OF_STEP = 1;
    static final int MOST = 64;

    private static final Pattern INPUT = Pattern.compile(
            "\\b(data\\w*|load(er|ing)?|inputs?|(pre)?fetch\\w*|read\\w*|(get|next) batch|augment\\w*|preprocess\\w*)\\b");
    private static final Pattern NOT_INPUT = Pattern.compile("checkpoint|layer|forward|backward");

    /** @param section null for the time in no section */
    record Name(@Nullable String section, boolean betweenSteps, boolean isInput, boolean endsAnEpoch) {
        static Name of(String section, boolean betweenSteps) {
            String words = MetricRole.words(section);
            boolean endsAnEpoch = MetricRole.of(section).isOfValidation() || words.contains("epoch");
            boolean isInput =
                    INPUT.matcher(words).find() && !NOT_INPUT.matcher(words).find();
            return new Name(section, betweenSteps, isInput && !endsAnEpoch, endsAnEpoch);
        }

        /** As it reads after a verb. */
        String place() {
            if (section == null) {
                return betweenSteps ? "between steps" : "within the step, outside any section";
            }
            return "in the section '" + section + "'";
        }

        String subject() {
            return new WallClock.Part(section, betweenSteps, 0).label();
        }
    }

    private final List<Name> names = new CopyOnWriteArrayList<>(List.of(
            new Name(null, true, true, false),
            new Name(null, false, false, false),
            Name.of(LatencyProfiler.OVERFLOW_LABEL, true),
            Name.of(LatencyProfiler.OVERFLOW_LABEL, false)));
    private final Map<String, Integer> inSteps = new ConcurrentHashMap<>();
    private final Map<String, Integer> betweenSteps = new ConcurrentHashMap<>();

    int indexOf(String section, boolean between) {
        Map<String, Integer> known = between ? betweenSteps : inSteps;
        Integer index = known.get(section);
        return index != null ? index : known.computeIfAbsent(section, unseen -> add(Name.of(section, between)));
    }

    private synchronized int add(Name name) {
        if (names.size() == MOST) {
            return names.indexOf(Name.of(LatencyProfiler.OVERFLOW_LABEL, name.betweenSteps()));
        }
        names.add(name);
        return names.size() - 1;
    }

    int count() {
        return names.size();
    }

    Name name(int index) {
        return names.get(index);
    }
}
