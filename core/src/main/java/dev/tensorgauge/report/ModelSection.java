package dev.tensorgauge.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.stats.Intervals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a report says in words about one model, for each format that people read. */
record ModelSection(String model, List<Result> rows, Summary.@Nullable Advice advice) {
    private static final int MOST_INPUTS = 12;

    static List<ModelSection> of(Report report) {
        Map<String, List<Result>> byModel = report.results().stream()
                .collect(Collectors.groupingBy(Result::model, LinkedHashMap::new, Collectors.toList()));
        List<Summary.Advice> advice =
                report.summary() == null ? List.of() : report.summary().models();
        return byModel.entrySet().stream()
                .map(entry -> new ModelSection(
                        entry.getKey(),
                        entry.getValue(),
                        advice.stream()
                                .filter(each -> each.model().equals(entry.getKey()))
                                .findFirst()
                                .orElse(null)))
                .toList();
    }

    List<Result> succeeded() {
        return rows.stream().filter(Result::isOk).toList();
    }

    /** What all its rows have in common, such as "cpu vector-512, fp32, 2 threads". */
    String setting() {
        String threads = distinct(row -> Objects.toString(row.threads(), null));
        return Stream.of(
                        distinct(Result::compute),
                        distinct(Result::precision),
                        threads.isEmpty() ? "" : threads + (threads.equals("1") ? " thread" : " threads"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private String distinct(Function<Result, @Nullable String> part) {
        return rows.stream().map(part).filter(Objects::nonNull).distinct().collect(Collectors.joining(" / "));
    }

    String title() {
        return model + (setting().isEmpty() ? "" : " (" + setting() + ")");
    }

    /** Whether a row failed, or a budget was not shown to be met. */
    boolean isBad() {
        return succeeded().isEmpty()
                || rows.stream().anyMatch(row -> row.status() == Status.FAILED)
                || (advice != null && advice.budget() != null && advice.budget() != BudgetCheck.Outcome.MET);
    }

    /** For the top of a page, which needs something to say even where there is nothing to advise. */
    List<String> verdictOrHeadline() {
        if (!verdict().isEmpty()) {
            return verdict();
        }
        Function<Result, String> names = Tables.shortNames(rows);
        List<String> parts = new ArrayList<>();
        succeeded().stream()
                .filter(row -> row.latencyMs() != null)
                .min(Comparator.comparingDouble(
                        row -> requireNonNull(row.latencyMs()).p50()))
                .ifPresent(row -> parts.add(
                        "Median " + Units.millis(requireNonNull(row.latencyMs()).p50()) + " at " + names.apply(row)));
        succeeded().stream()
                .filter(row -> row.throughputSamplesPerSec() != null)
                .max(Comparator.comparingDouble(row -> requireNonNull(row.throughputSamplesPerSec())))
                .ifPresent(row -> parts.add(Units.number(requireNonNull(row.throughputSamplesPerSec()))
                        + " samples/s at " + names.apply(row)));
        return List.of(parts.isEmpty() ? "No row succeeded." : String.join("; ", parts) + ".");
    }

    List<Table> tables() {
        return new Tables(succeeded()).all();
    }

    /** Failures and warnings. */
    List<String> problems() {
        return byRow(row -> {
            List<String> lines = new ArrayList<>(row.warnings());
            if (!row.isOk()) {
                lines.add(0, row.status() + ": " + row.reason());
            }
            if (row.accuracy() != null && row.accuracy().caveat() != null) {
                lines.add(row.accuracy().caveat());
            }
            return lines;
        });
    }

    /** What explains the tables. */
    List<String> notes() {
        List<String> notes = new ArrayList<>(starNote());
        notes.addAll(byRow(row -> row.breakdown() == null || row.breakdown().limits() == null
                ? List.of()
                : List.of(String.join(", ", row.breakdown().againstLimits()) + " ("
                        + row.breakdown().limits() + ")")));
        notes.addAll(byRow(ModelSection::tailFindings));
        notes.addAll(budgetReasons(any -> true));
        return notes;
    }

    List<String> budgetReasons(Predicate<String> isWanted) {
        return byRow(row -> row.budget() == null || !row.isOk()
                ? List.of()
                : row.budget().reasons().stream().filter(isWanted).toList());
    }

    /** Those of the first row that has any, since the others differ only in their sizes. */
    List<String> inputNotes() {
        return succeeded().stream()
                .filter(row -> !row.inputs().isEmpty())
                .limit(1)
                .map(row -> "Inputs at " + row.workload() + ": "
                        + row.inputs().stream()
                                .limit(MOST_INPUTS)
                                .map(InputSource::toString)
                                .collect(joining("; "))
                        + (row.inputs().size() > MOST_INPUTS
                                ? "; and " + (row.inputs().size() - MOST_INPUTS) + " more, which the JSON has."
                                : "."))
                .toList();
    }

    /** The rules and guesses that its quality rests on. */
    List<String> qualityNotes() {
        return succeeded().stream()
                .flatMap(row -> Stream.ofNullable(row.quality()))
                .flatMap(quality -> Stream.concat(
                        quality.notes().stream(),
                        Stream.of(quality.data().truncated())
                                .filter(count -> count > 0)
                                .map(count -> "Inputs that were cut to fit the model: " + count + ".")))
                .distinct()
                .toList();
    }

    /** What a star before a percentile means, if any has one. */
    List<String> starNote() {
        Map<String, Long> needed = new TreeMap<>();
        rows.stream()
                .map(Result::confidence)
                .filter(Objects::nonNull)
                .forEach(confidence -> needed.putAll(confidence.samplesNeeded()));
        rows.stream()
                .flatMap(row -> Stream.ofNullable(row.generate()))
                .flatMap(times ->
                        Stream.concat(Stream.of(times.timeToFirstToken()), Stream.ofNullable(times.tokenGaps())))
                .forEach(gaps -> IntStream.of(50, 95, 99)
                        .filter(percentile -> gaps.count() < Intervals.samplesToBound(percentile))
                        .forEach(percentile -> needed.put("p" + percentile, Intervals.samplesToBound(percentile))));
        return needed.isEmpty()
                ? List.of()
                : List.of(needed.entrySet().stream()
                        .map(need -> need.getKey() + " needs " + need.getValue())
                        .collect(Collectors.joining(", ", "* too few calls to trust: ", "")));
    }

    private static List<String> tailFindings(Result row) {
        int forks =
                row.confidence() == null ? 0 : row.confidence().forkMediansMs().size();
        String scope = forks > 1 ? ", taking the slowest of each of " + forks + " forks" : "";
        return row.tail() == null
                ? List.of()
                : row.tail().findings().stream().map(finding -> finding + scope).toList();
    }

    /** The advice, most important first; nothing where a lone variant without a budget leaves nothing to advise. */
    List<String> verdict() {
        boolean choice = succeeded().stream().map(Result::variant).distinct().count() > 1;
        if (advice == null || (!choice && advice.budget() == null)) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(List.of(advice.verdict()));
        if (choice && !advice.frontier().isEmpty()) {
            lines.add("Unbeaten on " + figuresThatDiffer() + ": " + String.join("; ", advice.frontier()) + ".");
        }
        lines.addAll(advice.notes());
        succeeded().stream()
                .filter(row -> row.recommendation() != null && Objects.equals(row.precision(), advice.bestPrecision()))
                .findFirst()
                .ifPresent(row -> lines.add("Score of " + row.precision() + " at " + row.workload() + ": "
                        + String.join(
                                "; ",
                                Objects.requireNonNull(row.recommendation()).reasons()) + "."));
        return lines;
    }

    /** Those that were measured in every row, and in which some are shown to differ. */
    private String figuresThatDiffer() {
        Predicate<Function<Result, Optional<?>>> differs =
                figure -> succeeded().stream().map(figure).allMatch(Optional::isPresent)
                        && succeeded().stream().map(figure).distinct().count() > 1;
        List<String> figures = new ArrayList<>();
        if (differs.test(row -> Optional.ofNullable(row.memory()).map(Memory::weightsBytes))) {
            figures.add("size");
        }
        if (differs.test(row -> Optional.ofNullable(row.quality()).map(Quality::value))) {
            figures.add("quality");
        } else if (differs.test(row -> Optional.ofNullable(row.accuracy()).map(Accuracy::loss))) {
            figures.add("accuracy");
        }
        // Against another model's reference, this one's variants differ in speed if their intervals lie apart.
        List<Relative> speeds =
                rows.stream().flatMap(row -> Stream.ofNullable(row.relative())).toList();
        boolean hasReference = speeds.size() < succeeded().size();
        if (figures.isEmpty()
                || (hasReference
                        && speeds.stream()
                                .anyMatch(speed ->
                                        speed.verdict() == Verdict.FASTER || speed.verdict() == Verdict.SLOWER))
                || speeds.stream()
                        .anyMatch(one -> speeds.stream()
                                .anyMatch(other ->
                                        one.referenceRow() == other.referenceRow() && one.low() > other.high()))) {
            figures.add(0, "speed");
        }
        String last = figures.remove(figures.size() - 1);
        return figures.isEmpty() ? last : String.join(", ", figures) + " and " + last + " together";
    }

    /** Says each thing once, naming the rows that it concerns unless it concerns them all. */
    private List<String> byRow(Function<Result, List<String>> lines) {
        Function<Result, String> names = Tables.shortNames(rows);
        Map<String, List<String>> concerned = new LinkedHashMap<>();
        rows.forEach(row -> lines.apply(row)
                .forEach(line -> concerned
                        .computeIfAbsent(line, key -> new ArrayList<>())
                        .add(names.apply(row))));
        return concerned.entrySet().stream()
                .map(entry -> (entry.getValue().size() == rows.size() ? "" : String.join(", ", entry.getValue()) + ": ")
                        + entry.getKey())
                .toList();
    }
}
