package dev.tensorgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import org.junit.jupiter.api.Test;

/** What a user sees on a real GPU, whose events and sensors the test double only imitates. The GPU archive runs it. */
class ReportCheck {
    private static Result rowOf(Benchmark benchmark) {
        Report report = benchmark.backends("cuda").precisions(Precision.FP16).run();
        System.out.println(report);
        Result row = report.results().getFirst();
        row.breakdown().roles().forEach(System.out::println);
        assertThat(row.status()).isEqualTo(Status.OK);
        assertThat(row.breakdown().roles()).allMatch(role -> role.ms() > 0);
        assertThat(row.device().heldBytes())
                .isBetween(row.memory().weightsBytes(), row.device().peakUsedBytes());
        return row;
    }

    @Test
    void anEncodersRowHasTheSensorsReadings() {
        Result row = rowOf(Benchmark.of(Pretrained.of("models/bert-base").withRandomWeights())
                .batchSizes(32)
                .sequenceLengths(128)
                .iterations(1000));
        assertThat(row.device().utilization()).isPositive();
        assertThat(row.device().joulesPerSample()).isPositive();
    }

    /** 30 layers keep keys and values of 3 heads of 64 columns, at two bytes each. */
    @Test
    void aDecodersRowHasItsCache() {
        Result row = rowOf(Benchmark.of(Pretrained.of("smollm2-135m").withRandomWeights())
                .sequenceLengths(128)
                .generate(32));
        assertThat(row.memory().kvCacheBytes()).isEqualTo(30L * 2 * 3 * 64 * 2 * (128 + 31));
    }
}
