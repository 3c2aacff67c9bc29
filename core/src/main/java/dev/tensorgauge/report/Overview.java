package dev.tensorgauge.report;

import static dev.tensorgauge.report.Column.column;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Precision;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every format for people opens with: the answer, and one table of all rows. */
final class Overview {
    /** The columns that a narrow page can best do without, in the order that it gives them up. */
    static final List<String> SPARE_COLUMNS =
            List.of("+/-", "samples/s", "weights", "p99", "peak RSS", "score", "per token", "verdict", "budget");

    private static final int MOST_LOSERS = 12;
    private static final int MOST_LOSERS_ABOVE_THE_TABLE = 5;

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
        if (whyOthersLost().size() <= MOST_LOSERS_ABOVE_THE_TABLE) {
            lines.addAll(whyOthersLost());
        }
        summary.map(Summary::deployment).ifPresent(deployment -> lines.add(deployment.memoryAdvice()));
        return lines;
    }

    /** Empty where the answer is not the choice, or the others are too many to read. */
    private List<String> whyOthersLost() {
        Summary.Choice choice =
                report.summary() == null ? null : report.summary().choice();
        boolean isTheAnswer = choice != null
                && report.summary().profile() == null
                && (sections.size() != 1
                        || sections.get(0).verdictOrHeadline().get(0).equals(choice.reason()));
        return choice != null && isTheAnswer && choice.losers().size() <= MOST_LOSERS
                ? choice.losers().stream().map(Summary.Loser::reason).toList()
                : List.of();
    }

    /** Why rows did not meet the budget, unless the answer or the notes say so. */
    List<String> budgetReasons() {
        List<String> said = Stream.concat(answer().stream().skip(1), whyOthersLost().stream())
                .toList();
        return ofEachModel(
                section -> section.budgetReasons(reason -> said.stream().noneMatch(line -> line.contains(reason))));
    }

    /** Whether the answer is bad news. */
    boolean isBad() {
        boolean hasChoice = report.summary() != null && report.summary().choice() != null;
        return (sections.size() == 1 || !hasChoice) && sections.stream().anyMatch(ModelSection::isBad);
    }

    String title() {
        return sections.size() == 1 ? sections.get(0).title() : sections.size() + " models";
    }

    Table table() {
        return table(List.of(), Tables.shortNames(rows, false));
    }

    /** For a narrow page. Several models go by the last part of their ids, if that tells them apart, and share one workload's name. */
    Table narrowTable(List<String> leftOut) {
        Function<Result, String> names = Tables.shortNames(rows, false);
        if (!Tables.differInTheirLastParts(rows)) {
            return table(leftOut, names);
        }
        String shared = rows.stream().map(Result::workload).distinct().count() == 1
                ? rows.get(0).workload()
                : "";
        Table table = table(leftOut, row -> {
            String name = names.apply(row);
            return Tables.lastPartOf(row.model())
                    + name.substring(row.model().length(), name.length() - shared.length())
                            .stripTrailing();
        });
        return new Table(
                table.title(),
                Stream.concat(Stream.of(shared), table.headings().stream().skip(1))
                        .toList(),
                table.rows());
    }

    private Table table(List<String> leftOut, Function<Result, String> names) {
        List<Column> columns = new ArrayList<>();
        Tables.parameterNames(rows)
                .forEach(name ->
                        columns.add(new Column(name, row -> row.parameters().get(name))));
        Stream<Column> cost = Stream.of(
                column("p50", Result::latencyMs, latency -> Units.millis(latency.p50())),
                new Column("+/-", Tables::medianMargin),
                new Column("p99", row -> Tables.percentile(row, "p99", Latency::p99)),
                column("samples/s", Result::throughputSamplesPerSec, Units::number),
                column("first token", Result::generate, times -> Tables.percentile(times.timeToFirstToken(), 50)),
                column("per token", Result::generate, Tables::perToken),
                column("goodput/s", Result::serving, serving -> Tables.number(serving.goodput())),
                column("cost/M tokens", Result::serving, serving -> Tables.number(serving.costPerMillionTokens())),
                column("weights", Result::memory, memory -> Tables.bytes(memory.weightsBytes())),
                column("peak RSS", Result::memory, Overview::ownRss));
        Stream<Column> judgement = Stream.of(
                column("loss", Result::accuracy, Tables::lossOf),
                column("score", Result::recommendation, advice -> String.valueOf(advice.score())),
                column("budget", Result::budget, budget -> budget.outcome().toString()),
                column("speed", Result::relative, Relative::toString),
                new Column("verdict", this::verdictOf));
        Stream.of(cost, qualityColumns(), judgement)
                .flatMap(some -> some)
                .filter(column -> !leftOut.contains(column.heading()))
                .forEach(columns::add);
        return Table.of("Overview", rows, names, columns.toArray(Column[]::new));
    }

    private Stream<Quality> qualities() {
        return rows.stream().flatMap(row -> Stream.ofNullable(row.quality()));
    }

    /** The main metric, its drop if there is anything to compare, and the user's own metrics. */
    private Stream<Column> qualityColumns() {
        Function<String, Column> ofMetric = metric -> column(metric, Result::quality, quality -> quality.show(metric));
        boolean isCompared = qualities().anyMatch(quality -> quality.newlyWrong() != null);
        return Stream.of(
                        qualities().map(Quality::metric).distinct().map(ofMetric),
                        Stream.of(column(
                                "drop",
                                Result::quality,
                                quality -> isCompared ? Objects.toString(quality.drop(), null) : null)),
                        qualities()
                                .flatMap(quality -> quality.ownMetrics().stream())
                                .distinct()
                                .map(ofMetric))
                .flatMap(some -> some);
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

    private Stream<Result> onOurCpu(Precision precision) {
        return rows.stream()
                .filter(row -> "cpu".equals(row.backend()) && precision.name().equals(row.precision()));
    }

    /** What the answer had no room for, and what explains the columns that compare rows. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (whyOthersLost().size() > MOST_LOSERS_ABOVE_THE_TABLE) {
            notes.addAll(whyOthersLost());
        }
        if (relatives().findAny().isPresent()) {
            notes.add("Speed is the reference's median time over the row's, round by round, with its 95% interval.");
        }
        if (relatives().anyMatch(relative -> !relative.paired())) {
            notes.add("Unpaired rows did not take turns with the reference, so their intervals are wide.");
        }
        if (onOurCpu(Precision.W8A8).findAny().isEmpty()
                && onOurCpu(Precision.INT8)
                        .anyMatch(
                                row -> row.relative() != null && row.relative().verdict() != Verdict.FASTER)) {
            notes.add("For speed, try w8a8: int8 saves memory, but multiplies in fp32.");
        }
        qualities()
                .findFirst()
                .ifPresent(quality -> notes.add("Quality is " + quality.metric() + " for " + quality.task() + ", on "
                        + quality.examples() + " examples of " + quality.data().name() + ", with its 95% interval."
                        + (qualities().anyMatch(each -> each.newlyWrong() != null)
                                ? " Drop is the share of the reference's that is lost, paired over the examples."
                                : "")));
        notes.addAll(ofEachModel(ModelSection::qualityNotes));
        notes.addAll(ofEachModel(ModelSection::inputNotes));
        if (rows.stream().anyMatch(row -> row.accuracy() != null)) {
            notes.add("Loss is a distance from fp32's outputs, and not a task's score"
                    + (qualities().findAny().isPresent() ? "." : "; for that, give labelled data with --data."));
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
