package dev.tensorgauge.harness;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What waits until all of a model's rows are measured, because it holds the weights twice. */
record LaterPasses(Settings settings, Deadline deadline, Audience audience, Forks forks) {

    /** A row keeps its figures even if this fails. */
    List<Result> withBreakdowns(Grid grid, List<Result> results) {
        List<Row> rows = results.stream().map(Row::new).toList();
        for (Variant variant : grid.model().profilesOnACopy() ? grid.variants() : List.<Variant>of()) {
            int[] lacking = IntStream.range(0, results.size())
                    .filter(i -> results.get(i).isOk()
                            && results.get(i).breakdown() == null
                            && results.get(i).variant().equals(variant))
                    .toArray();
            if (lacking.length == 0
                    || deadline.hasPassed()
                    || Thread.currentThread().isInterrupted()) {
                continue;
            }
            Job job = settings.job(
                    grid.model(),
                    variant,
                    IntStream.of(lacking)
                            .mapToObj(i -> new Case(results.get(i).shape(), null))
                            .toList(),
                    0);
            try {
                List<@Nullable Breakdown> found = grid.forks() == 0
                        ? BreakdownPass.apart(grid.model(), job)
                        : forks.breakdowns(grid.model().recipe().orElseThrow(), job);
                IntStream.range(0, lacking.length).forEach(i -> rows.get(lacking[i]).breakdown = found.get(i));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (Exception | OutOfMemoryError exception) {
                IntStream.of(lacking)
                        .forEach(i ->
                                rows.get(i).warnings.add("time by op was not measured: " + exception.getMessage()));
            }
        }
        return rows.stream().map(Row::build).toList();
    }

    List<Result> withAccuracy(Grid grid, List<Result> rows) {
        Map<Variant, Consumer<Row>> outcomes = new HashMap<>();
        List<Result> judged = new ArrayList<>();
        for (Result result : rows) {
            Row row = new Row(result);
            if (result.isOk() && result.accuracy() == null && !settings.accuracyTexts.isEmpty()) {
                // The thread count makes no difference to outputs.
                Variant key = new Variant(result.backend(), result.variant().precision(), null);
                outcomes.computeIfAbsent(key, unseen -> measureAccuracy(grid, result.variant()))
                        .accept(row);
            }
            judged.add(row.build());
        }
        return judged;
    }

    private Consumer<Row> measureAccuracy(Grid grid, Variant variant) {
        Model model = grid.model();
        List<String> texts = settings.accuracyTexts;
        long began = settings.clock.nanoTime();
        IntConsumer textsDone = done -> {
            audience.progressed(
                    model.name() + " " + variant,
                    "accuracy of",
                    (settings.clock.nanoTime() - began) / done * (texts.size() - done));
            if (deadline.hasPassed() && done < texts.size()) {
                throw new UnsupportedOperationException(Deadline.REASON);
            }
        };
        String problem = Deadline.REASON;
        try {
            if (!deadline.hasPassed()) {
                Accuracy accuracy = grid.forks() == 0
                        ? AccuracyPass.run(model, variant, texts, textsDone)
                        : forks.accuracy(
                                model.recipe().orElseThrow(),
                                settings.job(model, variant, List.of(), 0),
                                texts,
                                textsDone);
                return row -> row.accuracy = accuracy;
            }
        } catch (UnsupportedOperationException | IllegalArgumentException explained) {
            problem = String.valueOf(explained.getMessage());
        } catch (ChildJvm.Lost lost) {
            if (!lost.failure().badInput()) {
                return failedAccuracy(lost.failure().message());
            }
            problem = lost.failure().message();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problem = "the run was interrupted";
        } catch (Exception | OutOfMemoryError exception) {
            return failedAccuracy(Failure.describe(exception));
        }
        String warning = "accuracy was not measured: " + problem;
        return row -> row.warnings.add(warning);
    }

    /** The row keeps the figures that it has. */
    private static Consumer<Row> failedAccuracy(String why) {
        return row -> {
            row.status = Status.FAILED;
            row.reason = "the accuracy pass failed: " + why;
        };
    }
}
