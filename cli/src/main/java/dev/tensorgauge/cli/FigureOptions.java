package dev.tensorgauge.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags by which gate and compare are told what to hold a candidate to. */
final class FigureOptions {
    @Option(
            names = "--threshold",
            paramLabel = "[FIGURE=]PERCENT",
            split = ",",
            description = "The change that matters (default: 5%%), for all figures or for one, as in 5%%,p99=20%%.")
    List<String> thresholds = new ArrayList<>();

    @Option(
            names = "--figures",
            paramLabel = "F,F",
            description = "Compare only these: median, mean, tail, p99 or another percentile, allocation, ttft, tpot."
                    + " By default all are compared, and any but the median counts only if it is shown to be worse.")
    @Nullable
    String figures;

    void applyTo(DoubleConsumer ofAll, ObjDoubleConsumer<String> ofOne, Consumer<String[]> pick) {
        for (String threshold : thresholds) {
            String[] parts = threshold.split("=", 2);
            if (parts.length == 1) {
                ofAll.accept(Arguments.fraction(threshold, "--threshold"));
            } else {
                // A tail or an allocation may well be allowed to double.
                boolean isPercent = parts[1].strip().endsWith("%");
                ofOne.accept(
                        parts[0],
                        isPercent
                                ? Arguments.number(parts[1].replace("%", ""), "--threshold") / 100
                                : Arguments.fraction(parts[1], "--threshold"));
            }
        }
        Optional.ofNullable(figures)
                .ifPresent(list -> pick.accept(Arguments.words(list).toArray(String[]::new)));
    }
}
