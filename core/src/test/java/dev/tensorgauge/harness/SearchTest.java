package dev.tensorgauge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.ForkTest;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SearchTest {
    @Test
    void memoryAdviceFollowsFromAFreshJvmsPeak(@TempDir Path folder) {
        Model model = Model.fromFactory(ForkTest.Misbehaving.class, "", folder.toString());
        Result measured = Benchmark.of(model)
                .forks(1)
                .rates(100)
                .warmup(0)
                .iterations(5)
                .run()
                .results()
                .get(0);
        assertThat(measured.memory().heapLiveBytes()).isPositive();

        Row row = new Row(measured);
        row.memory = new Memory(null, null, 200L << 20, Memory.FORK, null, null, 100L << 20, 0, 0);
        Summary.Deployment answer = Search.deployment(row.build());
        // 1.5 x 100 + 64 = 214 and 1.25 x (200 + 224 - 100) = 405, each rounded up to 16 MB.
        assertThat(answer.maxHeapBytes()).isEqualTo(224L << 20);
        assertThat(answer.containerLimitBytes()).isEqualTo(416L << 20);
        assertThat(answer.memoryAdvice()).contains("-Xmx224m", "416 MB", "headroom");
    }
}
