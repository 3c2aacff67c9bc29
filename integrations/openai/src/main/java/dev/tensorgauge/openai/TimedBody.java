package dev.tensorgauge.openai;

import dev.tensorgauge.model.TokenSink;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;

/**
 * A request's body, which starts the request's time. Until the JDK's client is compiled, it takes a millisecond to get
 * as far as writing, and that is not the server's. The wait for a new connection is, since a full server makes it long.
 * So the time starts when the body is asked for, or when the client has returned without it, whichever is first.
 */
final class TimedBody implements HttpRequest.BodyPublisher {
    private final HttpRequest.BodyPublisher text;
    private final TokenSink tokens;
    private boolean hasLeft;

    TimedBody(String json, TokenSink tokens) {
        text = HttpRequest.BodyPublishers.ofString(json);
        this.tokens = tokens;
    }

    /** The lock keeps one thread from writing the body while another has yet to read the clock. */
    synchronized void leaves() {
        if (!hasLeft) {
            hasLeft = true;
            tokens.sending();
        }
    }

    @Override
    public long contentLength() {
        return text.contentLength();
    }

    @Override
    public void subscribe(Flow.Subscriber<? super ByteBuffer> client) {
        leaves();
        text.subscribe(client);
    }
}
