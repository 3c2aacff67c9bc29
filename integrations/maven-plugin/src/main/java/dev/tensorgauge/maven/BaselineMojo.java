package dev.tensorgauge.maven;

import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.report.Report;
import java.io.IOException;
import org.apache.maven.plugins.annotations.Mojo;

/** Measures the working tree, and saves a small report for the goal check to compare with. */
@Mojo(name = "baseline")
public final class BaselineMojo extends StoredBaselineMojo {
    @Override
    void measure(ModelRecipe recipe, Build build) throws IOException {
        TextFiles.requireWritable(baseline.toPath());
        Report report = run(recipe, build);
        report.toString().lines().forEach(getLog()::info);
        TextFiles.write(baseline.toPath(), report.format("json"));
        getLog().info("Saved " + baseline);
    }
}
