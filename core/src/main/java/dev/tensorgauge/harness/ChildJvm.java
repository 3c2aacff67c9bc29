package dev.tensorgauge.harness;

import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.run.ForkOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A fresh JVM, from its parent's side. Closing it kills it, with whatever it started. */
final class ChildJvm implements AutoCloseable {
    /** The child crashed, hung, or could not do what it was asked. */
    static final class Lost extends Exception {
        private final transient Failure failure;

        Lost(String message, boolean badInput) {
            super(message);
            failure = new Failure(message, badInput, null);
        }

        Failure failure() {
            return failure;
        }
    }

    private static final Duration LEAST_TO_START = Duration.ofSeconds(30);

    private static final int LAST_LINES = 3;

    private final Process process;
    private final ServerSocketChannel server;
    private final Path socket;
    private final Duration timeout;
    private final BlockingQueue<Optional<Wire.Message>> inbox = new LinkedBlockingQueue<>();
    private final Thread relay;
    private volatile @Nullable Wire wire;
    private volatile String lastWords = "";
    private boolean greeted;
    private @Nullable Environment environment;

    ChildJvm(ForkOptions options, List<String> runFlags, Wire.Request request) throws Lost {
        timeout = options.timeout();
        try {
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null);
            socket = ((UnixDomainSocketAddress) server.getLocalAddress()).getPath();
            socket.toFile().deleteOnExit();
            process = ForkCommand.of(options, request.recipe().jvmFlags(), runFlags, socket.toString())
                    .start();
        } catch (IOException e) {
            throw new Lost("a fork could not be started: " + e, false);
        }
        relay = Threads.daemon("tensorgauge-fork", this::relayOutput);
        Threads.daemon("tensorgauge-fork", () -> listen(request));
    }

    private void listen(Wire.Request request) {
        try (Wire connected = new Wire(server.accept())) {
            Files.deleteIfExists(socket);
            wire = connected;
            connected.send(request);
            for (var message = connected.receive(Wire.Message.class);
                    message.isPresent();
                    message = connected.receive(Wire.Message.class)) {
                inbox.add(message);
            }
        } catch (IOException gone) {
            // The exit code and the child's last words say more than this could.
        } catch (IllegalArgumentException unreadable) {
            lastWords = String.valueOf(unreadable.getMessage());
        } finally {
            inbox.add(Optional.empty());
        }
    }

    /**
     * Passes what the child prints to standard error, and keeps the last lines, less any stack frames, to explain a
     * crash.
     */
    private void relayOutput() {
        Deque<String> latest = new ArrayDeque<>();
        try (BufferedReader output = process.inputReader()) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (!line.startsWith("WARNING: Using incubator modules")) {
                    System.err.println(line);
                    if (!line.isBlank() && !Character.isWhitespace(line.charAt(0))) {
                        latest.addLast(line);
                        if (latest.size() > LAST_LINES) {
                            latest.removeFirst();
                        }
                        lastWords = String.join(" / ", latest);
                    }
                }
            }
            if (wire == null) {
                server.close();
            }
        } catch (IOException killed) {
            inbox.add(Optional.empty());
        }
    }

    /** The child's next message. */
    Wire.Message next() throws Lost, InterruptedException {
        Duration patience = greeted || timeout.compareTo(LEAST_TO_START) > 0 ? timeout : LEAST_TO_START;
        Optional<Wire.Message> arrived = inbox.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        if (arrived == null) {
            throw new Lost(
                    "the fork hung: nothing was heard from it for " + Units.duration(patience)
                            + "; raise the fork timeout if a load or a call takes that long",
                    false);
        }
        Wire.Message message = arrived.orElse(null);
        if (message == null) {
            throw new Lost(obituary(), false);
        }
        if (message.kind() == Wire.Kind.FAILED) {
            throw new Lost(String.valueOf(message.text()), message.badInput());
        }
        if (message.kind() == Wire.Kind.HELLO) {
            greeted = true;
            environment = message.environment();
            return next();
        }
        return message;
    }

    private String obituary() throws InterruptedException {
        if (!process.waitFor(5, TimeUnit.SECONDS)) {
            return "the fork broke off: " + lastWords;
        }
        relay.join(1000);
        int code = process.exitValue();
        return "the fork ended with exit code " + code + (code == 137 ? " (killed, most often for lack of memory)" : "")
                + (lastWords.isEmpty() ? "" : ": " + lastWords);
    }

    void send(Object value) throws Lost, InterruptedException {
        try {
            Objects.requireNonNull(wire).send(value);
        } catch (IOException e) {
            throw new Lost(obituary(), false);
        }
    }

    Optional<Environment> environment() {
        return Optional.ofNullable(environment);
    }

    @Override
    public void close() {
        List<ProcessHandle> offspring = process.descendants().toList();
        try {
            // The end of its input asks the child to go, and lets its shutdown hooks clear up.
            process.getOutputStream().close();
            process.waitFor(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException alreadyGone) {
            // It is killed below in any case.
        }
        offspring.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        try {
            server.close();
            Files.deleteIfExists(socket);
        } catch (IOException e) {
            System.getLogger(ChildJvm.class.getName())
                    .log(System.Logger.Level.WARNING, "could not remove " + socket, e);
        }
    }
}
