package dev.tensorgauge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A server on loopback that keeps what it is sent, and answers as a test says. */
final class MockServer implements AutoCloseable {
    static final String CHUNK = "data: {\"choices\":[{\"delta\":{\"content\":\"word\"}}]}\n\n";
    static final String END =
            "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":5}}\n\ndata: [DONE]\n\n";

    interface Answer {
        /** Requests are counted from 0. */
        void give(HttpExchange exchange, JsonNode body, int number) throws Exception;
    }

    final List<JsonNode> bodies = new CopyOnWriteArrayList<>();
    final List<HttpExchange> exchanges = new CopyOnWriteArrayList<>();
    volatile Answer answer = (exchange, body, number) -> stream(exchange, CHUNK.repeat(3) + END);

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger count = new AtomicInteger();

    MockServer() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            JsonNode body = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8), "the request");
            bodies.add(body);
            exchanges.add(exchange);
            try {
                answer.give(exchange, body, count.getAndIncrement());
            } catch (Exception e) {
                // The server then drops the connection.
                throw new IOException(e);
            }
            exchange.close();
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
    }

    static void stream(HttpExchange exchange, String events) throws IOException {
        reply(exchange, 200, "text/event-stream", events);
    }

    static void reply(HttpExchange exchange, int status, String type, String body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, 0);
        more(exchange, body);
    }

    static void more(HttpExchange exchange, String text) throws IOException {
        exchange.getResponseBody().write(text.getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    List<String> prompts() {
        return bodies.stream()
                .map(body -> body.at("/messages/0/content").asText())
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
