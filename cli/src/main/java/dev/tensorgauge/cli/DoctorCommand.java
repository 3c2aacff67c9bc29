package dev.tensorgauge.cli;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.backend.BackendProvider;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.report.Environment;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code tensorgauge doctor}. */
@Command(
        name = "doctor",
        description = "Show what this machine and JVM offer, and the cure for anything that is missing.",
        footer = {})
final class DoctorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        StringBuilder text = new StringBuilder(Environment.current() + "\n");
        for (BackendProvider provider : BackendProvider.installed()) {
            text.append("\nBackend " + provider.name() + ": "
                    + provider.whyUnavailable()
                            .map(why -> "unavailable, " + why)
                            .orElse("available") + "\n");
            provider.diagnose().forEach(line -> text.append("  " + line + "\n"));
        }
        boolean hasTokenizers =
                ServiceLoader.load(Tokenizer.Provider.class).findFirst().isPresent();
        text.append("\nTokenizers: "
                + (hasTokenizers ? "installed" : "missing; add tensorgauge-tokenizers for text input") + "\n");
        text.append("Presets: " + String.join(", ", Pretrained.presets()) + "\n");
        Output.print(text.toString());
        return Main.DONE;
    }
}
