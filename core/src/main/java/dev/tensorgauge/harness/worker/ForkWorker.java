package dev.tensorgauge.harness.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.run.ForkOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.SocketAddress;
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
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A worker in a fresh JVM, from its parent's side. Closing it kills that JVM, with whatever it started. */
final class ForkWorker implements Worker {
    private static final Duration LEAST_TO_START = Duration.ofSeconds(30);

    private static final int LONGEST_SOCKET_PATH = 100;
    private static final int LAST_LINES = 3;
    private static final int LONGEST_LINE = 1000;

    private final Process process;
    private final ServerSocketChannel server;
    private final Path socket;
    private final Duration timeout;
    private final BlockingQueue<Optional<Wire.Message>> inbox = new LinkedBlockingQueue<>();
    private final Thread relay;
    private volatile @Nullable Wire wire;
    private volatile String lastWords = "";
    private volatile String garbled = "";
    private final Deadline deadline;
    private @Nullable Environment environment;
    private volatile boolean lost;

    ForkWorker(ModelRecipe recipe, ForkOptions options, Job job, Deadline deadline) throws Failure {
        this.deadline = deadline;
        timeout = options.timeout();
        try {
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(addressInTheTemporaryFolder());
            socket = ((UnixDomainSocketAddress) server.getLocalAddress()).getPath();
            socket.toFile().deleteOnExit();
            process = ForkCommand.of(options, recipe.jvmFlags(), socket.toString())
                    .start();
        } catch (IOException e) {
            throw Failure.of(
                    Failure.Kind.FAULT,
                    "a fork could not be started, with its socket in " + System.getProperty("java.io.tmpdir") + ": "
                            + e);
        }
        relay = Threads.daemon("tensorgauge-fork", this::relayOutput);
        Threads.daemon("tensorgauge-fork", () -> listen(recipe, job));
    }

    /** Null, which leaves it to the JDK, if the path would be too long for a socket. The JDK ignores java.io.tmpdir. */
    private static @Nullable SocketAddress addressInTheTemporaryFolder() {
        Path path = Path.of(
                        System.getProperty("java.io.tmpdir"),
                        "tensorgauge-" + Long.toHexString(UUID.randomUUID().getMostSignificantBits()))
                .toAbsolutePath();
        return path.toString().getBytes(UTF_8).length > LONGEST_SOCKET_PATH ? null : UnixDomainSocketAddress.of(path);
    }

    private void listen(ModelRecipe recipe, Job job) {
        try (Wire connected = new Wire(server.accept())) {
            Files.deleteIfExists(socket);
            wire = connected;
            connected.send(new Wire.Start(recipe, job, deadline.nanosLeft()));
            for (var message = connected.receive(Wire.Message.class);
                    message.isPresent();
                    message = connected.receive(Wire.Message.class)) {
                inbox.add(message);
            }
        } catch (IOException gone) {
            // The exit code and the child's last words say more than this could.
        } catch (IllegalArgumentException unreadable) {
            garbled = String.valueOf(unreadable.getMessage());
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
        StringBuilder line = new StringBuilder();
        try (BufferedReader output = process.inputReader()) {
            // A line is passed on in pieces, since a model may print for ever without ending one.
            for (int next = output.read(); next >= 0 || !line.isEmpty(); next = output.read()) {
                line.append(next < 0 ? '\n' : (char) next);
                if (next < 0 || next == '\n' || line.length() >= LONGEST_LINE) {
                    relay(line.toString(), latest);
                    line.setLength(0);
                }
            }
            if (wire == null) {
                server.close();
            }
        } catch (IOException killed) {
            inbox.add(Optional.empty());
        }
    }

    private void relay(String line, Deque<String> latest) {
        if (line.startsWith("WARNING: Using incubator modules")) {
            return;
        }
        System.err.print(line);
        if (!Character.isWhitespace(line.charAt(0))) {
            latest.addLast(line.strip());
            if (latest.size() > LAST_LINES) {
                latest.removeFirst();
            }
            lastWords = String.join(" / ", latest);
        }
    }

    @Override
    public <R> R call(Command<R> command, Progress progress) throws Failure {
        // It stays lost unless the fork answers.
        lost = true;
        try {
            if (environment == null) {
                environment = next(timeout.compareTo(LEAST_TO_START) > 0 ? timeout : LEAST_TO_START)
                        .read(Environment.class);
            }
            send(command);
            Wire.Message message = next(timeout);
            while (message.kind() == Wire.Kind.PROGRESSED) {
                Wire.Progressed news = message.read(Wire.Progressed.class);
                progress.report(news.phase(), news.leftNanos());
                message = next(timeout);
            }
            if (message.kind() == Wire.Kind.FAILED) {
                Wire.Failed failed = message.read(Wire.Failed.class);
                lost = failed.lost();
                throw new Failure(failed.kind(), failed.reason(), failed.badInput(), null);
            }
            lost = false;
            return message.readReplyTo(command);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.interrupted();
        }
    }

    /** Past the time budget, the fork's own guard has the first chance to end a command, and so to keep its calls. */
    private Wire.Message next(Duration patience) throws Failure, InterruptedException {
        long left = Math.max(0, Math.min(deadline.nanosLeft(), patience.toNanos()));
        long wait = Math.min(patience.toNanos(), left + 4 * HangGuard.GRACE_NANOS);
        Optional<Wire.Message> arrived = inbox.poll(wait, TimeUnit.NANOSECONDS);
        if (arrived == null) {
            throw wait < patience.toNanos()
                    ? Failure.outOfTime()
                    : Failure.of(
                            Failure.Kind.FAULT,
                            "the fork hung: nothing was heard from it for " + Units.duration(patience)
                                    + "; raise the fork timeout if a load or a call takes that long");
        }
        if (arrived.isEmpty()) {
            throw causeOfEnd();
        }
        return arrived.get();
    }

    private Failure causeOfEnd() throws InterruptedException {
        if (!process.waitFor(5, TimeUnit.SECONDS)) {
            return Failure.of(Failure.Kind.FAULT, "the fork broke off: " + (garbled.isEmpty() ? lastWords : garbled));
        }
        relay.join(1000);
        boolean killed = process.exitValue() == 137;
        return Failure.of(
                killed ? Failure.Kind.LACK_OF_OTHER_MEMORY : Failure.Kind.FAULT,
                "the fork ended with exit code " + process.exitValue()
                        + (killed ? " (killed, most often for lack of memory)" : "")
                        + (lastWords.isEmpty() ? "" : ": " + lastWords));
    }

    private void send(Object value) throws Failure, InterruptedException {
        try {
            Objects.requireNonNull(wire).send(value);
        } catch (IOException e) {
            throw causeOfEnd();
        }
    }

    @Override
    public boolean isLost() {
        return lost;
    }

    @Override
    public Optional<Environment> environment() {
        return Optional.ofNullable(environment);
    }

    @Override
    public void close() {
        try {
            if (!lost && !Thread.currentThread().isInterrupted()) {
                call(new Command.Close());
            }
        } catch (Failure failure) {
            System.getLogger(ForkWorker.class.getName())
                    .log(System.Logger.Level.WARNING, "closing a model failed: " + failure.reason());
        }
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
            System.getLogger(ForkWorker.class.getName())
                    .log(System.Logger.Level.WARNING, "could not remove " + socket, e);
        }
    }
}
