package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Saves one run in every format, into the folder that the first argument names. */
public final class Lesson08Reports {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments.length > 0 ? arguments[0] : "reports");
        Model sort = Model.ofSeeded(
                "sort",
                (shape, random) -> random.ints(2000L * shape.batchSize()).toArray(),
                values -> Arrays.stream(values).sorted().toArray());
        Report report = Benchmark.of(sort)
                .batchSizes(1, 2, 4)
                .warmup(100)
                .iterations(300)
                .run();

        // The extension picks the format. Only the JSON can be read back, and turned into any of the others.
        for (String extension : List.of("json", "html", "md", "csv", "jmh.json", "github.json", "hlog")) {
            report.save(folder.resolve("sort." + extension));
        }
        System.out.println(Report.load(folder.resolve("sort.json")).format("markdown"));
    }
}
