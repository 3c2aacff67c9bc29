package dev.tensorgauge.report;

import static dev.tensorgauge.report.Column.column;

import dev.tensorgauge.internal.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every format for people opens with: the answer, and one table of all rows. */
final class Overview {
    /** The columns that a narrow page can best do without, in the order that it gives them up. */
    static final List<String> SPARE_COLUMNS =
            List.of("+/-", "samples/s", "weights", "p99", "peak RSS", "score", "per token");

    private final Report report;
    private final List<ModelSection> sections;
    private final List<Result> rows;

    Overview(Report report) {
        this.report = report;
        sections = ModelSection.of(report);
        rows = report.results().stream().filter(Result::isOk).toList();
    }

    List<ModelSection> sections() {
        return sections;
    }

    /** One model's own verdict covers all its shapes. Several have the choice among them, and in a suite their own too. */
    List<String> answer() {
        Optional<Summary> summary = Optional.ofNullable(report.summary());
        Optional<String> choice = summary.map(Summary::choice).map(Summary.Choice::reason);
        List<String> lines = new ArrayList<>();
        if (sections.size() == 1) {
            lines.add(sections.get(0).verdictOrHeadline().get(0));
        } else {
            boolean advised = summary.filter(known -> !known.models().isEmpty()).isPresent();
            lines.add(choice.orElse(advised ? "No choice can be made." : sections.size() + " models."));
            sections.stream()
                    .filter(any ->
                            choice.isEmpty() || summary.map(Summary::profile).isPresent())
                    .forEach(section -> lines.add(
                            section.model() + ": " + section.verdictOrHeadline().get(0)));
        }
        summary.map(Summary::deployment).ifPresent(deployment -> lines.add(deployment.memoryAdvice()));
        return lines;
    }

    /** Whether the answer is bad news. */
    boolean isBad() {
        boolean hasChoice = report.summary() != null && report.summary().choice() != null;
        return (sections.size() == 1 || !hasChoice) && sections.stream().anyMatch(ModelSection::isBad);
    }

    String title() {
        return sections.size() == 1 ? sections.get(0).title() : sections.size() + " models";
    }

    Table table(List<String> leftOut) {
        List<Column> columns = new ArrayList<>();
        Tables.parameterNames(rows)
                .forEach(name ->
                        columns.add(new Column(name, row -> row.parameters().get(name))));
        Stream.of(
                        column("p50", Result::latencyMs, latency -> Units.millis(latency.p50())),
                        new Column("+/-", Tables::medianMargin),
                        new Column("p99", row -> Tables.percentile(row, "p99", Latency::p99)),
                        column("samples/s", Result::throughputSamplesPerSec, Units::number),
                        column(
                                "first token",
                                Result::generate,
                                times -> Tables.percentile(times.timeToFirstToken(), 50)),
                        column("per token", Result::generate, Tables::perToken),
                        column("weights", Result::memory, memory -> Tables.bytes(memory.weightsBytes())),
                        column("peak RSS", Result::memory, Overview::ownRss),
                        column("loss", Result::accuracy, Tables::lossOf),
                        column("score", Result::recommendation, advice -> String.valueOf(advice.score())),
                        column(
                                "budget",
                                Result::budget,
                                budget -> budget.outcome().toString()),
                        column("speed", Result::relative, Relative::toString),
                        new Column("verdict", this::verdictOf))
                .filter(column -> !leftOut.contains(column.heading()))
                .forEach(columns::add);
        return Table.of("Overview", rows, Tables.shortNames(rows, false), columns.toArray(Column[]::new));
    }

    private static @Nullable String ownRss(Memory memory) {
        return Memory.FORK.equals(memory.rssScope()) ? Tables.bytes(memory.peakRssBytes()) : null;
    }

    private @Nullable String verdictOf(Result row) {
        Relative relative = row.relative();
        if (relative != null) {
            return relative.verdict() + (relative.paired() ? "" : ", unpaired");
        }
        Result first = report.results().get(0);
        boolean isReference = row.model().equals(first.model()) && row.variant().equals(first.variant());
        return isReference && relatives().findAny().isPresent() ? "reference" : null;
    }

    private Stream<Relative> relatives() {
        return rows.stream().flatMap(row -> Stream.ofNullable(row.relative()));
    }

    /** What explains the columns that compare rows. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (relatives().findAny().isPresent()) {
            notes.add("Speed is the reference's median time over the row's, round by round, with its 95% interval.");
        }
        if (relatives().anyMatch(relative -> !relative.paired())) {
            notes.add("Unpaired rows did not take turns with the reference, so their intervals are wide.");
        }
        return notes;
    }

    /** Each model's lines, under its name if there are several. What all of them say is said once. */
    List<String> ofEachModel(Function<ModelSection, List<String>> lines) {
        List<List<String>> all = sections.stream().map(lines).toList();
        return IntStream.range(0, all.size())
                .boxed()
                .flatMap(index -> all.get(index).stream()
                        .map(line -> all.stream().allMatch(others -> others.contains(line))
                                ? line
                                : sections.get(index).model() + ": " + line))
                .distinct()
                .toList();
    }
}
