package dev.tensorgauge.cli;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.run.ForkOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs the command again in a JVM that has the Vector module, with this one's flags, streams and fate. */
final class Relaunch {
    // A variable, since a property would show among a report's flags, and differ from run to run.
    private static final String PARENT = "TENSORGAUGE_RELAUNCHED_BY";

    private Relaunch() {}

    /** Whether this is the second JVM, which then ends with the first, even if that is killed outright. */
    static boolean followParent() {
        Optional<ProcessHandle> parent = ProcessHandle.current()
                .parent()
                .filter(process -> String.valueOf(process.pid()).equals(System.getenv(PARENT)));
        parent.ifPresent(first -> Threads.daemon("tensorgauge-lifeline", () -> {
            first.onExit().join();
            System.exit(Main.FAILED);
        }));
        return parent.isPresent();
    }

    /** Returns the exit code. */
    static int run(String flag, String[] arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(ForkOptions.inherited().java().toString()));
        command.addAll(Jvm.flags());
        command.addAll(List.of(flag, VectorModule.NATIVE_ACCESS));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        // What these held is among the flags already.
        builder.environment().keySet().removeAll(Jvm.FLAG_VARIABLES);
        builder.environment().put(PARENT, String.valueOf(ProcessHandle.current().pid()));
        Process child = builder.start();
        // A signal runs this hook, which lets the child's own hooks run in turn.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            child.destroy();
            child.onExit().join();
        }));
        return child.onExit().join().exitValue();
    }
}
