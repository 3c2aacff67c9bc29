package dev.tensorgauge.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A chat server of known timing, on loopback, in a process of its own. It prints its port, and ends with its standard
 * input. A request to /FIRST/GAP/v1/chat/completions gets its first token after FIRST ms, and the others GAP ms apart.
 */
public final class TimedMock {
    private static final Pattern MOST_TOKENS = Pattern.compile("\"max_(?:completion_)?tokens\": *(\\d+)");
    private static final byte[] HEAD =
            "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n".getBytes(UTF_8);
    private static final byte[] TOKEN =
            event("\"choices\":[{\"index\":0,\"delta\":{\"content\":\" word\"},\"finish_reason\":null}]");

    private static final long SPIN_NANOS = 1_000_000;
    private static final AtomicInteger STREAMS = new AtomicInteger();

    private TimedMock() {}

    public static void main(String[] arguments) throws IOException {
        ServerSocket server = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
        Thread.ofPlatform().daemon().start(() -> accept(server));
        System.out.println(server.getLocalPort());
        System.in.transferTo(OutputStream.nullOutputStream());
    }

    private static void accept(ServerSocket server) {
        try {
            while (!server.isClosed()) {
                Socket client = server.accept();
                Thread.ofVirtual().start(() -> serve(client));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void serve(Socket client) {
        try (client) {
            client.setTcpNoDelay(true);
            // One character for each byte, as Content-Length counts them.
            BufferedReader in =
                    new BufferedReader(new InputStreamReader(client.getInputStream(), StandardCharsets.ISO_8859_1));
            OutputStream out = new BufferedOutputStream(client.getOutputStream());
            for (String request = in.readLine(); request != null; request = in.readLine()) {
                String[] path = request.split("/", -1);
                String body = body(in);
                long start = System.nanoTime();
                Matcher most = MOST_TOKENS.matcher(body);
                stream(
                        out,
                        start,
                        Long.parseLong(path[1]),
                        Long.parseLong(path[2]),
                        most.find() ? Integer.parseInt(most.group(1)) : 1);
            }
        } catch (IOException | NumberFormatException clientIsGone) {
            // Nothing is owed to it.
        }
    }

    private static String body(BufferedReader in) throws IOException {
        int length = 0;
        for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
            if (line.toLowerCase(Locale.ROOT).startsWith("content-length:")) {
                length = Integer.parseInt(
                        line.substring("content-length:".length()).strip());
            }
        }
        StringBuilder body = new StringBuilder();
        while (body.length() < length) {
            body.append((char) in.read());
        }
        return body.toString();
    }

    private static void stream(OutputStream out, long start, long firstMs, long gapMs, int tokens) throws IOException {
        STREAMS.incrementAndGet();
        try {
            streamTokens(out, start, firstMs, gapMs, tokens);
        } finally {
            STREAMS.decrementAndGet();
        }
    }

    private static void streamTokens(OutputStream out, long start, long firstMs, long gapMs, int tokens)
            throws IOException {
        out.write(HEAD);
        for (int token = 0; token < tokens; token++) {
            for (long due = start + (firstMs + token * gapMs) * 1_000_000; due - System.nanoTime() > 0; ) {
                out.flush();
                // A sleep ends late, which would blur the true time. A lone stream can afford to spin for its end.
                LockSupport.parkNanos(due - System.nanoTime() - (STREAMS.get() == 1 ? SPIN_NANOS : 0));
            }
            out.write(TOKEN);
        }
        out.write(event("\"choices\":[],\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":" + tokens
                + ",\"total_tokens\":" + (10 + tokens) + "}"));
        out.write(chunk("data: [DONE]\n\n"));
        out.write(chunk(""));
        out.flush();
    }

    private static byte[] event(String fields) {
        return chunk("data: {\"id\":\"1\",\"object\":\"chat.completion.chunk\",\"created\":1,\"model\":\"mock\","
                + fields + "}\n\n");
    }

    private static byte[] chunk(String text) {
        return (Integer.toHexString(text.length()) + "\r\n" + text + "\r\n").getBytes(UTF_8);
    }
}
