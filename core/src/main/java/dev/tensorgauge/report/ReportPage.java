package dev.tensorgauge.report;

import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run as a page: the verdict and the warnings, then each model's figures, then the environment. */
final class ReportPage {
    private static final int MOST_BARS = 7;

    private ReportPage() {}

    static String write(Report report) {
        Overview overview = new Overview(report);
        List<ModelSection> sections = overview.sections();
        boolean several = sections.size() != 1;
        HtmlPage page = new HtmlPage(
                several ? sections.size() + " models" : sections.get(0).model(),
                Stream.of(several ? "" : sections.get(0).setting(), report.timestamp())
                        .filter(part -> part != null && !part.isEmpty())
                        .collect(joining(" \u00b7 ")));
        List<String> answer = new ArrayList<>(overview.answer());
        if (!several) {
            sections.get(0).verdict().stream().skip(1).forEach(answer::add);
        }
        page.verdict(overview.isBad(), answer);
        QualityChart.of(report).ifPresent(page::chart);
        page.warnings(overview.ofEachModel(ModelSection::problems));
        Table table = overview.table();
        // With nothing to compare, the table of latency says all that this one would.
        if (several
                || sections.get(0).succeeded().stream()
                        .anyMatch(row -> row.relative() != null
                                || row.quality() != null
                                || !row.parameters().isEmpty())) {
            page.table(table);
        }
        page.notes(several ? overview.notes() : List.of());
        for (ModelSection section : sections) {
            if (several) {
                page.heading(section.model(), section.setting());
            }
            figures(page, section);
            page.notes(Stream.of(several ? section.verdict() : overview.notes(), section.notes())
                    .flatMap(List::stream)
                    .toList());
        }
        if (!report.provenance().facts().isEmpty()) {
            page.facts("What was measured", report.provenance().facts());
        }
        page.facts("Environment", report.environment().facts());
        return page.toString();
    }

    private static void figures(HtmlPage page, ModelSection section) {
        List<Table> tables = section.tables();
        Charts charts = new Charts(section.succeeded());
        List<Result> variants = charts.atOneWorkload();
        Function<Result, String> names = Tables.shortNames(section.succeeded());
        BiFunction<String, Function<Result, Stream<Bars.Bar>>, Bars> bars = (title, ofRow) -> {
            Map<String, List<Bars.Bar>> groups = new LinkedHashMap<>();
            variants.forEach(
                    row -> groups.put(names.apply(row), ofRow.apply(row).toList()));
            return new Bars(title, "", groups);
        };
        tables.stream().limit(1).forEach(page::table);
        page.grid(() -> {
            charts.all().forEach(page::chart);
            page.bars(bars.apply("Load phases", ReportPage::load));
            page.bars(bars.apply("Time by role", row -> parts(row, Breakdown::roles)));
            page.bars(bars.apply("Time by op", row -> parts(row, Breakdown::opsWithoutRoles)));
            charts.layers().forEach(page::chart);
            page.bars(bars.apply("Memory", ReportPage::memory));
        });
        tables.stream().skip(1).forEach(page::table);
    }

    private static Stream<Bars.Bar> load(Result row) {
        // A model that names no phase has nothing to break down.
        return Stream.ofNullable(row.load())
                .filter(load -> load.phaseNanos().size() > 1)
                .flatMap(load -> load.phaseNanos().entrySet().stream())
                .map(phase -> new Bars.Bar(
                        phase.getKey().replace('_', ' '),
                        phase.getValue() / 1e6,
                        Units.millis(phase.getValue() / 1e6)));
    }

    private static Stream<Bars.Bar> parts(Result row, Function<Breakdown, List<Breakdown.Part>> parts) {
        return Optional.ofNullable(row.breakdown()).map(parts).orElse(List.of()).stream()
                .sorted(Comparator.comparingDouble(part -> -part.ms()))
                .limit(MOST_BARS)
                .map(part -> new Bars.Bar(
                        part.name().replace('_', ' '),
                        part.ms(),
                        Units.format("%s, %.0f%%", Units.millis(part.ms()), 100 * part.share())));
    }

    private static Stream<Bars.Bar> memory(Result row) {
        Memory memory = row.memory();
        if (memory == null) {
            return Stream.empty();
        }
        return Stream.of(
                        bytes("weights", memory.weightsBytes()),
                        bytes("KV cache", memory.kvCacheBytes()),
                        bytes("live heap", memory.heapLiveBytes()),
                        bytes("native", memory.nativeBytes()),
                        bytes(
                                Memory.FORK.equals(memory.rssScope()) ? "peak RSS" : "process RSS",
                                memory.peakRssBytes()),
                        bytes(
                                "device",
                                row.device() == null ? null : row.device().peakUsedBytes()))
                .flatMap(bar -> bar);
    }

    private static Stream<Bars.Bar> bytes(String label, @Nullable Long bytes) {
        return bytes == null
                ? Stream.empty()
                : Stream.of(new Bars.Bar(label, bytes.doubleValue(), Units.bytes(bytes.doubleValue())));
    }
}
