package dev.tensorgauge.cli;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.run.BenchmarkException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point, and the mapping of every outcome to an exit code. */
@Command(
        name = "tensorgauge",
        description = "Tells what an ML model costs and what it loses.",
        subcommands = {
            BenchCommand.class,
            SuiteCommand.class,
            InferCommand.class,
            QuantizeCommand.class,
            CompareCommand.class,
            GateCommand.class,
            ReportCommand.class,
            HistoryCommand.class,
            DoctorCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 100,
        footer = {
            "",
            "Examples:",
            "  tensorgauge bench sentence-transformers/all-MiniLM-L6-v2 -o report.html",
            "  tensorgauge bench model.onnx --batch-sizes 1,8",
            "  tensorgauge suite minilm-l6 --profile quick",
            "",
            "Exit codes: 0 done, 1 a gate failed, 2 bad usage or input, 3 a failure while running,",
            "4 a gate could not decide."
        })
public final class Main {
    static final int DONE = 0;
    static final int GATE_FAILED = 1;
    static final int BAD_INPUT = 2;
    static final int FAILED = 3;
    static final int UNDECIDED = 4;

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Print a stack trace with an error.")
    boolean verbose;

    public static void main(String[] arguments) throws IOException {
        // Arguments that the locale has garbled would reach another JVM as question marks, and pass.
        boolean relaunches = !areGarbled(arguments) && !Relaunch.followParent() && VectorModule.loadOrAskForRelaunch();
        System.exit(relaunches ? Relaunch.run(VectorModule.FLAG, arguments) : run(arguments));
    }

    static int run(String... arguments) {
        Main main = new Main();
        CommandLine line = new CommandLine(main)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((error, _) -> complain(usageMessage(error), BAD_INPUT))
                .setExecutionExceptionHandler((error, _, _) -> main.report(error));
        if (arguments.length == 0) {
            line.usage(System.err);
            return BAD_INPUT;
        }
        if (areGarbled(arguments)) {
            return complain("an argument has letters that the locale can't read; set LC_ALL=C.UTF-8", BAD_INPUT);
        }
        try {
            return line.execute(Arguments.joinLists(arguments));
        } catch (Error error) {
            return main.report(error);
        }
    }

    private static boolean areGarbled(String[] arguments) {
        return !"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
                && Stream.of(arguments).anyMatch(argument -> argument.indexOf('\uFFFD') >= 0);
    }

    private static String usageMessage(CommandLine.ParameterException error) {
        List<String> close = error instanceof CommandLine.UnmatchedArgumentException unmatched
                ? unmatched.getSuggestions()
                : List.of();
        String command = error.getCommandLine().getCommandSpec().qualifiedName();
        if (error.getCause() instanceof IllegalArgumentException cause) {
            return String.valueOf(cause.getMessage());
        }
        return error.getMessage()
                + (close.isEmpty()
                        ? "; see " + command + " --help"
                        : "; did you mean " + String.join(" or ", close.subList(0, Math.min(2, close.size()))) + "?");
    }

    private int report(Throwable error) {
        if (verbose) {
            error.printStackTrace();
        }
        boolean explained = error instanceof IllegalArgumentException
                || error instanceof IllegalStateException
                || error instanceof BenchmarkException
                || error instanceof UncheckedIOException;
        String message = explained
                ? String.valueOf(error.getMessage())
                : error + (error instanceof OutOfMemoryError ? "; raise -Xmx in TENSORGAUGE_JAVA_OPTS" : "");
        return complain(message, error instanceof IllegalArgumentException ? BAD_INPUT : FAILED);
    }

    private static int complain(String message, int code) {
        System.err.println("tensorgauge: " + Units.printable(message));
        return code;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "tensorgauge "
                        + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
