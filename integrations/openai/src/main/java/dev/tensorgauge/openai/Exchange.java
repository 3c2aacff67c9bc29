package dev.tensorgauge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.FailedRequestException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads one response as it arrives, in bounded memory. Cancelling its outcome closes the connection. */
final class Exchange implements HttpResponse.BodyHandler<Reply>, HttpResponse.BodySubscriber<Reply> {
    private static final int LONGEST_BODY = 64 << 20;
    private static final int LONGEST_COMPLAINT = 1 << 16;
    // The body's end normally follows [DONE] at once, and only a connection that was read to its end is used again.
    private static final Executor AFTER_A_MOMENT =
            CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS, Runnable::run);

    final CompletableFuture<Reply> outcome = new CompletableFuture<>();

    private final Reply reply;
    private final ReaderWatch reader;
    private final int longestBody;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final CompletableFuture<Reply> bodyRead = new CompletableFuture<>();
    private volatile int status;
    private @Nullable EventStream events;
    private Flow.@Nullable Subscription subscription;
    private boolean awaitsTheEnd;
    private boolean serverWillHangUp;

    /** A status other than 200, with the server's words. */
    static final class Refused extends IOException {
        final int status;

        Refused(int status, String complaint) {
            super(complaint);
            this.status = status;
        }
    }

    /** @param isLarge whether a whole body may be, as embeddings are */
    Exchange(Reply reply, boolean isLarge, ReaderWatch reader) {
        this.reader = reader;
        this.reply = reply;
        longestBody = isLarge ? LONGEST_BODY : LONGEST_BODY / 16;
    }

    @Override
    public HttpResponse.BodySubscriber<Reply> apply(HttpResponse.ResponseInfo response) {
        String type = response.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
        events = response.statusCode() == 200 && type.startsWith("text/event-stream")
                ? new EventStream(reply::event)
                : null;
        // llama-server offers to keep the connection, and closes it after a stream. A request sent on it then is lost.
        serverWillHangUp = response.headers().allValues("Server").contains("llama.cpp");
        status = response.statusCode();
        return this;
    }

    @Override
    public synchronized void onSubscribe(Flow.Subscription given) {
        subscription = given;
        if (outcome.isDone()) {
            given.cancel();
        } else {
            given.request(Long.MAX_VALUE);
        }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        try {
            for (ByteBuffer bytes : buffers) {
                if (outcome.isDone()) {
                    return;
                }
                if (events != null) {
                    events.accept(bytes);
                } else {
                    gather(bytes);
                }
            }
            if (reply.isDone() && serverWillHangUp) {
                abandon();
                outcome.complete(reply);
            } else if (reply.isDone() && !awaitsTheEnd) {
                awaitsTheEnd = true;
                AFTER_A_MOMENT.execute(() -> outcome.complete(reply));
            }
        } catch (IOException | RuntimeException e) {
            outcome.completeExceptionally(e);
        } finally {
            // Last, since it may read a file, which must not delay the chunks' times.
            reader.read();
        }
    }

    private void gather(ByteBuffer bytes) throws IOException {
        byte[] piece = new byte[bytes.remaining()];
        bytes.get(piece);
        body.writeBytes(piece);
        if (status != 200 && body.size() > LONGEST_COMPLAINT) {
            throw refusal();
        }
        if (body.size() > longestBody) {
            throw Reply.bad("the reply goes on past " + Units.bytes(longestBody));
        }
    }

    private Refused refusal() {
        return new Refused(status, Reply.complaintIn(body.toString(UTF_8)));
    }

    @Override
    public void onComplete() {
        bodyRead.complete(reply);
        try {
            if (status != 200) {
                throw refusal();
            }
            if (events != null) {
                events.end();
            } else {
                reply.whole(body.toString(UTF_8));
            }
            if (!reply.isComplete()) {
                throw cutShort();
            }
            outcome.complete(reply);
        } catch (IOException | RuntimeException e) {
            outcome.completeExceptionally(e);
        }
    }

    /** Of the connection, before the response or within it. */
    @Override
    public void onError(Throwable error) {
        bodyRead.completeExceptionally(error);
        if (reply.isDone()) {
            outcome.complete(reply);
        } else {
            outcome.completeExceptionally(status == 0 ? error : status == 200 ? cutShort() : refusal());
        }
    }

    private static FailedRequestException cutShort() {
        return new FailedRequestException(
                "stream cut short", "the reply ended before the server had finished it; look in the server's log");
    }

    /** Lets go of the connection, unless the body was read to its end. */
    synchronized boolean abandon() {
        if (bodyRead.isDone()) {
            return false;
        }
        if (subscription != null) {
            subscription.cancel();
        }
        return true;
    }

    @Override
    public CompletionStage<Reply> getBody() {
        return bodyRead;
    }
}
