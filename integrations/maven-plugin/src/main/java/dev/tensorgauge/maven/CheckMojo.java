package dev.tensorgauge.maven;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;

/** Measures the working tree, and fails if it is slower than the stored baseline. It sees only large changes. */
@Mojo(name = "check")
public final class CheckMojo extends StoredBaselineMojo {
    @Override
    void measure(ModelRecipe recipe, Build build) throws IOException, MojoFailureException {
        if (!baseline.exists()) {
            throw new IllegalArgumentException(
                    "the baseline " + baseline + " does not exist; record it with the goal baseline");
        }
        Report stored = Report.load(baseline.toPath());
        Report now = run(recipe, build);
        now.save(Path.of(project.getBuild().getDirectory(), "tensorgauge", "report.json"));
        judge(Comparison.ofReports(stored, now).threshold(threshold).run());
    }
}
