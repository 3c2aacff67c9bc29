package dev.tensorgauge.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import java.nio.file.Files;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The kernels and cuBLAS products that the double is given for one call in fp16. tools/check-cuda.sh prints them. */
@Tag(TestDouble.TAG)
@ExtendWith(TestDouble.class)
class LaunchCountTest {
    private static long launches(Session session, Shape shape) throws Exception {
        try (Workload<?> workload = session.prepare(shape)) {
            return launchesOfACall(workload);
        }
    }

    private static <I> long launchesOfACall(Workload<I> workload) throws Exception {
        TestDouble.set("launches run", 0);
        workload.call(workload.input(0, new SplittableRandom(1)), TokenSink.NONE);
        return TestDouble.get("launches run");
    }

    private static Session open(String preset) {
        return Pretrained.of(preset).withRandomWeights().open(new Variant("cuda", Precision.FP16, null));
    }

    @Test
    void anEncodersCallAndADecodersTokenTakeFew() throws Exception {
        TestDouble.set("skip kernels", 1);
        Shape shape = Shape.of(1, 128);
        try (Session encoder = open("minilm-l6");
                Session decoder = open("smollm2-135m")) {
            long call = launches(encoder, shape);
            long token = launches(decoder, shape.generating(2)) - launches(decoder, shape.generating(1));
            Files.writeString(
                    Tools.MODULE.resolve("target/launches.txt"),
                    "launches: minilm-l6 " + call + ", smollm2-135m " + token + "\n");
            // Each of their 6 and 30 layers has four products at the least.
            assertThat(call).isBetween(4L * 6, 60L);
            assertThat(token).isBetween(4L * 30, 250L);
        }
    }
}
