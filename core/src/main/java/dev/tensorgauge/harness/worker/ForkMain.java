package dev.tensorgauge.harness.worker;

import dev.tensorgauge.harness.measure.Context;
import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.measure.Pulse;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Environment;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Map;

/** A fresh JVM, from the inside. */
public final class ForkMain {
    private final Wire wire;

    private ForkMain(Wire wire) {
        this.wire = wire;
    }

    public static void main(String[] arguments) throws IOException {
        endWithParent();
        ForkMain fork = new ForkMain(new Wire(SocketChannel.open(UnixDomainSocketAddress.of(arguments[0]))));
        fork.serve(fork.wire.receive(Wire.Start.class).orElseThrow());
        System.exit(0);
    }

    /** The parent holds the other end of standard input, which closes however the parent dies. */
    private static void endWithParent() {
        InputStream lifeline = System.in;
        System.setIn(InputStream.nullInputStream());
        Threads.daemon("tensorgauge-lifeline", () -> {
            try {
                lifeline.readAllBytes();
                ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
                new Thread(() -> System.exit(0)).start();
                Thread.sleep(1000);
            } catch (IOException | InterruptedException e) {
                // Either way there is nobody left to work for.
            }
            Runtime.getRuntime().halt(1);
        });
    }

    private void serve(Wire.Start start) throws IOException {
        Deadline deadline = new Deadline(NanoClock.SYSTEM, start.timeLeftNanos());
        send(Wire.Kind.HELLO, Environment.current());
        Progress progress = (phase, left) -> send(Wire.Kind.PROGRESSED, new Wire.Progressed(phase, left));
        Worker worker = new LocalWorker(
                start.recipe()::build, new Context(start.job(), Hooks.NONE, deadline, new Pulse(), true));
        for (var order = wire.receive(Command.class); order.isPresent(); order = wire.receive(Command.class)) {
            try {
                Command<?> command = order.get();
                send(Wire.Kind.REPLY, worker.call(command, progress));
            } catch (Failure failure) {
                // An interrupt that the model gave itself would close the channel.
                Thread.interrupted();
                send(
                        Wire.Kind.FAILED,
                        new Wire.Failed(failure.kind(), failure.reason(), failure.isBadInput(), worker.isLost()));
            }
        }
    }

    /** A map, so that a row's samples go straight to the wire, and no tree of them raises this JVM's peak of memory. */
    private void send(Wire.Kind kind, Object body) {
        try {
            wire.send(Map.of("kind", kind, "body", body));
        } catch (IOException parentIsGone) {
            System.exit(1);
        }
    }
}
