package dev.tensorgauge.mlflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** MLflow's REST API. It follows no redirect, so the credentials go to the user's server alone. */
final class MlflowClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
    private final String server;
    private final @Nullable String authorization;

    /** What the server refused, with its code for that. */
    static final class Refusal extends IOException {
        final String code;

        Refusal(String code, String message) {
            super(message);
            this.code = code;
        }
    }

    MlflowClient(URI server, Map<String, String> environment) {
        if (!String.valueOf(server.getScheme()).matches("https?")
                || server.getHost() == null
                || server.getUserInfo() != null) {
            throw new IllegalArgumentException(
                    "the MLflow server's address is not like http://localhost:5000; give one so, and any"
                            + " password in MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD");
        }
        this.server = server.toString().replaceFirst("/+$", "");
        String user = environment.get("MLFLOW_TRACKING_USERNAME");
        String token = environment.getOrDefault("MLFLOW_TRACKING_TOKEN", "").strip();
        if (!token.matches("\\p{Graph}*")) {
            throw new IllegalArgumentException(
                    "MLFLOW_TRACKING_TOKEN holds a space or a control character; set it again");
        }
        authorization = user != null
                ? "Basic "
                        + Base64.getEncoder()
                                .encodeToString((user + ":" + environment.getOrDefault("MLFLOW_TRACKING_PASSWORD", ""))
                                        .getBytes(UTF_8))
                : token.isEmpty() ? null : "Bearer " + token;
    }

    JsonNode get(String path) throws IOException {
        return send(request(path));
    }

    JsonNode post(String path, Map<String, ?> body) throws IOException {
        return send(request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(body))));
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server + "/api/2.0/mlflow/" + path))
                .timeout(TIMEOUT);
        return authorization == null ? request : request.header("Authorization", authorization);
    }

    private JsonNode send(HttpRequest.Builder request) throws IOException {
        HttpResponse<String> response;
        try {
            response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new IOException("MLflow at " + server + " can't be reached (" + e + "); check that it is running", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while calling MLflow", e);
        }
        JsonNode reply;
        try {
            reply = Json.parse(response.body(), "the reply");
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    server + " answered " + response.statusCode()
                            + " with something other than JSON; check the address and the credentials",
                    e);
        }
        if (response.statusCode() != 200) {
            throw new Refusal(
                    reply.path("error_code").asText(),
                    "MLflow answered " + response.statusCode() + ": "
                            + Units.abridged(reply.path("message").asText(), 200));
        }
        return reply;
    }
}
