package dev.tensorgauge.examples;

import dev.tensorgauge.Suite;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.SuiteProfile;
import java.util.List;

/**
 * Asks which precision of a checkpoint to ship: the hub id or folder in the first argument, or else the real MiniLM.
 */
public final class Lesson04WhichPrecision {
    public static void main(String[] arguments) {
        Pretrained model = Pretrained.of(arguments.length > 0 ? arguments[0] : "minilm-l6");
        SuiteProfile profile = SuiteProfile.of("short texts", 60, 5, List.of(Shape.of(1, 32)), List.of(Precision.INT8));

        // Each precision runs in a fresh JVM, beside fp32. A budget is a hard limit, and outranks the score.
        Report report = Suite.of(model)
                .profile(profile)
                .threads(1)
                .budget("size<30MB,loss<1%")
                .run();

        System.out.println(report);
        System.out.println("ship " + report.summary().models().getFirst().bestPrecision());
    }
}
