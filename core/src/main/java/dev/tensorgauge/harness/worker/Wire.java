package dev.tensorgauge.harness.worker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.ModelRecipe;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lines of JSON between a parent and its fork, over a Unix domain socket: the child's standard streams belong to the
 * model and to the JVM's own logging. One thread may read while another writes.
 */
final class Wire implements Closeable {
    /** What a parent tells its fork first. */
    record Start(ModelRecipe recipe, Job job, long timeLeftNanos) {}

    /** A {@link Command}, by the name of its class. */
    record Order(String command, JsonNode arguments) {
        static Order of(Command<?> command) {
            return new Order(command.getClass().getSimpleName(), Json.tree(command));
        }

        Command<?> read() {
            Class<?> type = Stream.of(Command.class.getDeclaredClasses())
                    .filter(each -> each.getSimpleName().equals(command))
                    .findFirst()
                    .orElseThrow();
            return (Command<?>) Json.convert(arguments, type, "a parent's command");
        }
    }

    /** What a fork tells. The body is an Environment, a Progressed, a command's reply or a Failed, as its kind says. */
    record Message(Kind kind, JsonNode body) {
        <T> T read(Class<T> type) {
            return Json.convert(body, type, "a fork's message");
        }
    }

    enum Kind {
        HELLO,
        PROGRESSED,
        REPLY,
        FAILED
    }

    record Progressed(String phase, long leftNanos) {}

    record Failed(Failure.Kind kind, String reason, boolean badInput, boolean lost) {}

    private final SocketChannel channel;
    private final ByteBuffer incoming = ByteBuffer.allocate(1 << 16).flip();

    Wire(SocketChannel channel) {
        this.channel = channel;
    }

    void send(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Json.write(value, bytes);
        bytes.write('\n');
        ByteBuffer line = ByteBuffer.wrap(bytes.toByteArray());
        while (line.hasRemaining()) {
            channel.write(line);
        }
    }

    /** The next value, or empty once the other side has gone. */
    <T> Optional<T> receive(Class<T> type) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        while (true) {
            while (incoming.hasRemaining()) {
                byte next = incoming.get();
                if (next == '\n') {
                    return Optional.of(Json.read(line.toString(StandardCharsets.UTF_8), type, "a fork's message"));
                }
                line.write(next);
            }
            if (channel.read(incoming.clear()) < 0) {
                return Optional.empty();
            }
            incoming.flip();
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
