package dev.tensorgauge.harness.worker;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.run.ForkOptions;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The command line of a fresh JVM. */
final class ForkCommand {
    // Ports can't be shared with the parent, and the child runs on the class path even if the parent doesn't.
    private static final Pattern NOT_INHERITED = Pattern.compile(
            "(-agentlib:jdwp|-Xrunjdwp|-Dcom\\.sun\\.management\\.jmxremote|-Djdk\\.module\\.|--module-path|--patch-module|--add-modules|--add-reads|--enable-native-access).*");
    private static final Predicate<String> COLLECTOR =
            Pattern.compile("-XX:\\+Use\\w+GC").asMatchPredicate();
    private static final Predicate<String> GOES_WITH_ITS_COLLECTOR =
            COLLECTOR.or(Pattern.compile("-XX:(\\+UseCountedLoopSafepoints|LoopStripMiningIter=.*)")
                    .asMatchPredicate());

    private ForkCommand() {}

    static ProcessBuilder of(ForkOptions options, List<String> modelFlags, String socket) {
        List<String> command = new ArrayList<>(List.of(options.java().toString()));
        List<String> usersFlags = Stream.of(
                        options.inheritsFlags() ? inheritedFlags() : List.<String>of(), options.flags())
                .flatMap(List::stream)
                .toList();
        // A later flag overrules an earlier one, except that a JVM refuses to start with two collectors.
        boolean collectorChosen = usersFlags.stream().anyMatch(COLLECTOR);
        modelFlags.stream()
                .filter(flag -> !(collectorChosen && GOES_WITH_ITS_COLLECTOR.test(flag)))
                .forEach(command::add);
        command.addAll(usersFlags);
        command.addAll(List.of(ForkMain.class.getName(), socket));
        ProcessBuilder builder = new ProcessBuilder(withoutRepeats(command)).redirectErrorStream(true);
        // The environment has room for class paths that a command line hasn't.
        builder.environment()
                .put(
                        "CLASSPATH",
                        options.classPath()
                                .map(own -> own + File.pathSeparator + ForkClassPath.ofCore())
                                .orElseGet(ForkClassPath::ofThisJvm));
        // What these held is among the inherited flags already.
        builder.environment().keySet().removeAll(Jvm.FLAG_VARIABLES);
        return builder;
    }

    /** Drops a flag that a later one repeats, so that reports list each once. */
    private static List<String> withoutRepeats(List<String> command) {
        return IntStream.range(0, command.size())
                .filter(i -> !command.get(i).matches("-X.*|--.*=.*") || command.lastIndexOf(command.get(i)) == i)
                .mapToObj(command::get)
                .toList();
    }

    private static List<String> inheritedFlags() {
        List<String> flags = new ArrayList<>(Jvm.flags().stream()
                .filter(NOT_INHERITED.asMatchPredicate().negate())
                .toList());
        ModuleLayer.boot().modules().stream()
                .map(Module::getName)
                .filter(name -> name.startsWith("jdk.incubator."))
                .forEach(name -> flags.add("--add-modules=" + name));
        if (Jvm.flags().stream().anyMatch(flag -> flag.startsWith("--enable-native-access"))) {
            flags.add("--enable-native-access=ALL-UNNAMED");
        }
        return flags;
    }
}
