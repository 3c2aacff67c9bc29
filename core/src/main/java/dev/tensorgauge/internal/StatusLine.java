package dev.tensorgauge.internal;

import java.io.Console;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** One line that redraws itself on a terminal; anywhere else, plain lines at a pace that a log can bear. */
public final class StatusLine {
    private static final int WIDTH = 79;
    private static final long REDRAW_NANOS = 100_000_000L;
    private static final long LOG_NANOS = 5_000_000_000L;

    private final PrintStream out;
    private final boolean terminal;
    private long shownAt = System.nanoTime();
    private boolean drawn;

    public StatusLine(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    public static StatusLine onStandardError() {
        return new StatusLine(System.err, standardErrorIsTerminal());
    }

    private static boolean standardErrorIsTerminal() {
        if ("dumb".equals(System.getenv("TERM"))) {
            return false;
        }
        try {
            // The JDK's console speaks only of standard input and output, and results often go to a file.
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException notLinux) {
            return hasConsole();
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Null is the answer on Java 17, and again from 25.
    private static boolean hasConsole() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    /** Shows passing news. */
    public synchronized void update(String text) {
        long now = System.nanoTime();
        if (terminal ? drawn && now - shownAt < REDRAW_NANOS : now - shownAt < LOG_NANOS) {
            return;
        }
        shownAt = now;
        String line = Units.printable(text);
        if (terminal) {
            out.print("\r" + (line + " ".repeat(WIDTH)).substring(0, WIDTH));
            out.flush();
            drawn = true;
        } else {
            out.println(line);
        }
    }

    /** Shows passing news, behind a bar if this is a terminal. */
    public void update(double fraction, String text) {
        int filled = (int) Math.round(16 * Math.max(0, Math.min(1, fraction)));
        update(terminal ? "[" + "#".repeat(filled) + "-".repeat(16 - filled) + "] " + text : text);
    }

    /** Prints a line that stays. */
    public synchronized void println(String text) {
        clear();
        out.println(Units.printable(text));
        shownAt = System.nanoTime();
    }

    public synchronized void clear() {
        if (drawn) {
            out.print("\r" + " ".repeat(WIDTH) + "\r");
            out.flush();
            drawn = false;
        }
    }
}
