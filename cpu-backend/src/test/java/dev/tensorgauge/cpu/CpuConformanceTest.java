package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.kit.TrainingConformanceKit;
import dev.tensorgauge.internal.Jvm;
import org.junit.jupiter.api.Test;

class CpuConformanceTest extends TrainingConformanceKit {
    @Override
    protected Backend open(int threads) {
        return new CpuProvider().open(threads);
    }

    /** The build runs these tests once for each path, and says which it means. */
    @Test
    void thePathThatRunsIsTheOneNamed() {
        String expected = System.getProperty("expected.compute", "");
        try (Backend backend = open(1)) {
            if (expected.equals("scalar")) {
                assertThat(backend.compute()).isEqualTo("cpu scalar");
                assertThat(backend.warnings())
                        .singleElement()
                        .asString()
                        .contains("--add-modules jdk.incubator.vector");
            } else {
                assumeTrue(backend.warnings().isEmpty(), "this CPU has no usable vectors");
                int widest = 8 * Integer.parseInt(Jvm.option("MaxVectorSize").orElseThrow());
                assertThat(backend.compute()).isEqualTo("cpu vector-" + Math.min(512, widest));
                assertThat(widest)
                        .isLessThanOrEqualTo(
                                expected.isEmpty() ? 2048 : Integer.parseInt(expected.substring("vector-".length())));
            }
        }
    }
}
