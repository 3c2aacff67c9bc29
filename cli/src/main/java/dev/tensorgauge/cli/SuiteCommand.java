package dev.tensorgauge.cli;

import dev.tensorgauge.Suite;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.SuiteProfile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge suite}. */
@Command(
        name = "suite",
        description = "Say which precision of each model to ship.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tensorgauge suite minilm-l6 --profile quick",
            "  tensorgauge suite minilm-l6 e5-small --budget 'p95<30ms,loss<1%%' -o suite.json",
            "  tensorgauge suite all --random-weights --profile quick --time-budget 20m"
        })
final class SuiteCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "MODEL",
            description = ModelOptions.KINDS + "; 'all' stands for every preset.")
    List<String> models = new ArrayList<>();

    @Option(
            names = "--profile",
            paramLabel = "NAME|FILE",
            description = "quick, standard (default), comprehensive, edge-device, accuracy-focus, or a JSON file.")
    String profile = "standard";

    @Option(
            names = "--size-target",
            paramLabel = "SIZE",
            description = "The size that earns a score's points, such as 30MB (default: a third of fp32).")
    @Nullable
    String sizeTarget;

    @Mixin
    RunOptions options = new RunOptions();

    @Override
    public Integer call() {
        Suite suite = Suite.of(options.named(options.modelsOf(models.stream()
                .flatMap(model -> model.equalsIgnoreCase("all") ? Pretrained.presets().stream() : Stream.of(model))
                .distinct()
                .toList())));
        boolean isFile = profile.matches(".*[./\\\\].*") || Files.isRegularFile(Path.of(profile));
        suite.profile(isFile ? SuiteProfile.load(Path.of(profile)) : SuiteProfile.named(profile));
        Optional.ofNullable(sizeTarget).ifPresent(size -> suite.sizeTarget(Budget.parseBytes(size)));
        options.applyTo(suite);
        return options.finishSafely(suite, ExitCodes::ofEachModel);
    }
}
