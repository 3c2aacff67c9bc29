package dev.tensorgauge.openai;

import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.FailedRequestException;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.profile.NanoClock;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends requests to the one URL, and words their failures so that no secret shows. Thread-safe. */
final class Transport implements AutoCloseable {
    private static final String KEY = "${KEY}";
    // These say that the request itself is wrong, so if none has succeeded yet, none will.
    private static final Set<Integer> LASTING = Set.of(301, 302, 303, 307, 308, 400, 401, 403, 404, 405, 422, 501);

    // Replies are read on the client's one thread for sockets. Handing each chunk to another would add to its time.
    // HTTP/1.1 gives each stream a connection of its own, as that many users would have.
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .executor(Runnable::run)
            .build();
    final ReaderWatch reader = new ReaderWatch(NanoClock.SYSTEM, Host::nanosAwake);
    private final Settings settings;
    private final HttpRequest template;
    private final List<String> secrets = new ArrayList<>();
    private volatile boolean hasSucceeded;

    Transport(Settings settings, @Nullable String givenKey) {
        this.settings = settings;
        String key = Objects.requireNonNullElse(givenKey, "").strip();
        if (!key.matches("\\p{Graph}*")) {
            throw new IllegalArgumentException(
                    settings.keyVariable + " holds a space or a control character; set it again");
        }
        HttpRequest.Builder request =
                HttpRequest.newBuilder(settings.target()).header("Content-Type", "application/json");
        if (!key.isEmpty() && settings.headers.values().stream().noneMatch(value -> value.contains(KEY))) {
            request.header("Authorization", "Bearer " + key);
        }
        settings.headers.forEach((name, value) -> request.setHeader(name, value.replace(KEY, key)));
        template = request.build();
        Stream.concat(
                        Stream.of(key),
                        settings.headers.values().stream().flatMap(value -> Stream.of(value.split(" ", -1))))
                .filter(secret -> secret.equals(key) ? !key.isEmpty() : secret.length() >= 8)
                .forEach(secrets::add);
    }

    /** Cancelling the result ends the request. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the result.
    CompletableFuture<Reply> send(String json, Reply reply, TokenSink tokens) {
        Exchange exchange = new Exchange(reply, settings.api == Api.EMBEDDINGS, reader);
        TimedBody body = new TimedBody(json, tokens);
        CompletableFuture<?> response = http.sendAsync(
                HttpRequest.newBuilder(template, (name, value) -> true)
                        .POST(body)
                        .build(),
                exchange);
        body.leaves();
        response.whenComplete((any, error) -> {
            if (error != null) {
                exchange.onError(
                        error instanceof CompletionException
                                ? Objects.requireNonNullElse(error.getCause(), error)
                                : error);
            }
        });
        CompletableFuture<Reply> result = new CompletableFuture<>();
        exchange.outcome.whenComplete((whole, error) -> {
            if (error == null) {
                hasSucceeded = true;
                result.complete(whole);
            } else {
                result.completeExceptionally(explained(error));
            }
        });
        result.whenComplete((whole, error) -> {
            exchange.outcome.cancel(false);
            if (exchange.abandon()) {
                response.cancel(true);
            }
        });
        return result;
    }

    private Throwable explained(Throwable error) {
        if (error instanceof CancellationException) {
            return error;
        }
        String kind = "connection failed";
        String message = "could not be reached (" + error + "); check the URL, and that the server is running";
        boolean isLasting = error instanceof ConnectException;
        if (error instanceof Exchange.Refused refused) {
            kind = "HTTP " + refused.status;
            message = "answered " + refused.status + ", '" + hidden(String.valueOf(refused.getMessage())) + "'; "
                    + remedy(refused.status);
            isLasting = LASTING.contains(refused.status);
        } else if (error instanceof FailedRequestException failed) {
            kind = failed.kind();
            message = "failed: " + hidden(String.valueOf(failed.getMessage()));
            isLasting = kind.equals("bad reply");
        } else {
            message = hidden(message);
        }
        return isLasting && !hasSucceeded
                ? new IllegalArgumentException(settings.address() + " " + message)
                : new FailedRequestException(kind, settings.address() + " " + message);
    }

    private String remedy(int status) {
        return switch (status) {
            case 301, 302, 303, 307, 308 -> "no redirect is followed, so give the URL that it leads to";
            case 401, 403 -> "check the key in " + settings.keyVariable;
            case 400, 404, 405, 422, 501 ->
                "check the name of the model, '" + settings.servedModel
                        + "', the lengths, and the URL, which usually ends in /v1";
            case 429 -> "lower the rate, or raise the account's limit";
            default -> "look in the server's log";
        };
    }

    /** A server may repeat a key that it refuses. */
    private String hidden(String text) {
        String safe = text;
        for (String secret : secrets) {
            safe = safe.replace(secret, "<hidden>");
        }
        // Some show its ends, with stars between them.
        return Units.abridged(
                Units.printable(Units.abridged(safe, 1000).replaceAll("\\S*\\*{4,}\\S*", "<hidden>"))
                        .strip(),
                300);
    }

    /** The client can be closed from Java 21 on, and before that ends when it is collected. */
    @Override
    public void close() {
        try {
            HttpClient.class.getMethod("shutdownNow").invoke(http);
        } catch (ReflectiveOperationException beforeJava21) {
            // Nothing is under way by now.
        }
    }
}
