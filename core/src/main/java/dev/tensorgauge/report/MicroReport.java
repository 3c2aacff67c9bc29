package dev.tensorgauge.report;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A microbenchmark's results, as immutable data. {@link #toString} gives a line of {@code name<TAB>us_per_call} for
 * each.
 */
public record MicroReport(List<Case> cases) {
    public MicroReport {
        cases = List.copyOf(cases);
    }

    /** Microseconds for a call, in the best and in the median of the rounds. */
    public record Case(String name, long callsPerRound, double bestMicros, double medianMicros) {}

    public Case get(String name) {
        return cases.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no case is called '" + name + "'; use one of "
                        + cases.stream().map(Case::name).toList()));
    }

    /** One case's best time over another's. */
    public double ratio(String name, String to) {
        return get(name).bestMicros() / get(to).bestMicros();
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static MicroReport fromJson(String json) {
        return Json.readVersioned(json, 1, MicroReport.class, "the microbenchmark report");
    }

    @Override
    public String toString() {
        return cases.stream()
                .map(each -> Units.format("%s\t%.4f\n", Units.printable(each.name()), each.bestMicros()))
                .collect(Collectors.joining());
    }
}
