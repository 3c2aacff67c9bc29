package dev.tensorgauge.harness.worker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.ModelRecipe;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/**
 * Lines of JSON between a parent and its fork, over a Unix domain socket: the child's standard streams belong to the
 * model and to the JVM's own logging. One thread may read while another writes.
 */
final class Wire implements Closeable {
    private static final String WHAT = "a fork's message";

    /** What a parent tells its fork first. */
    record Start(ModelRecipe recipe, Job job, long timeLeftNanos) {}

    /** What a fork tells. The body is an Environment, a Progressed, a command's reply or a Failed, as its kind says. */
    record Message(Kind kind, JsonNode body) {
        <T> T read(Class<T> type) {
            return Json.convert(body, type, WHAT);
        }

        <R> R readReplyTo(Command<R> command) {
            return Json.convert(body, Json.typeArgumentOf(command.getClass(), Command.class), WHAT);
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
    private final BufferedReader incoming;

    Wire(SocketChannel channel) {
        this.channel = channel;
        // Not an InputStream of the channel, which on Java 17 would keep the other thread from writing.
        incoming = new BufferedReader(Channels.newReader(channel, StandardCharsets.UTF_8));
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
        return Optional.ofNullable(incoming.readLine()).map(line -> Json.read(line, type, WHAT));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
