package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Verdict;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;

/** Sweeps of eight copies of MiniLM. They do the same work, so any verdict of faster or slower is wrong. */
final class Copies {
    private static final int COPIES = 8;

    private Copies() {}

    static void run() {
        for (Precision precision :
                List.of(Precision.FP32, Precision.FP16, Precision.INT8, Precision.INT4, Precision.W8A8)) {
            Model[] copies = Stream.generate(() -> Pretrained.of(Peers.MINILM))
                    .limit(COPIES)
                    .toArray(Model[]::new);
            List<Relative> found = Benchmark.of(copies).precisions(precision).threads(1).run().results().stream()
                    .flatMap(row -> Stream.ofNullable(row.relative()))
                    .toList();
            DoubleSummaryStatistics speeds =
                    found.stream().mapToDouble(Relative::speed).summaryStatistics();
            long wrong = found.stream()
                    .filter(each -> each.verdict() == Verdict.FASTER || each.verdict() == Verdict.SLOWER)
                    .count();
            System.out.println(Units.format(
                    "%s: speeds %.3f-%.3f, and %d of %d called faster or slower",
                    precision, speeds.getMin(), speeds.getMax(), wrong, found.size()));
        }
    }
}
