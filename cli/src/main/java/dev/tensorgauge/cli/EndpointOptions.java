package dev.tensorgauge.cli;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.openai.Api;
import dev.tensorgauge.openai.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for models that are written openai:URL. Those that are lists are given once for all, or once for each. */
final class EndpointOptions {
    @Option(
            names = "--served-model",
            paramLabel = "NAME",
            description = "The server's name for the model of an openai:URL. Give it once, or once for each.")
    List<String> servedModels = new ArrayList<>();

    @Option(
            names = "--api",
            paramLabel = "API",
            description = "chat (default), completions, or embeddings (the default with --data).")
    @Nullable
    Api api;

    @Option(names = "--no-stream", description = "Ask a server for whole replies.")
    boolean whole;

    @Option(
            names = "--api-key-env",
            paramLabel = "VARIABLE",
            description = "The variable that holds a server's key (default: OPENAI_API_KEY). Once, or once for each.")
    List<String> keyVariables = new ArrayList<>();

    @Option(
            names = "--http-header",
            paramLabel = "'NAME: VALUE'",
            description = "One more header of each request, in which $${KEY} stands for the key.")
    List<String> headers = new ArrayList<>();

    @Option(names = "--body", paramLabel = "JSON", description = "More fields of each request, as a JSON object.")
    @Nullable
    String body;

    @Option(
            names = "--conversations",
            paramLabel = "FILE",
            description = "Chats to send to a server, as JSON Lines of messages.")
    @Nullable
    Path conversations;

    @Option(names = "--verbatim", description = "Send your prompts unchanged, though the server's cache may know them.")
    boolean verbatim;

    @Option(names = "--force-length", description = "Ask a server to go on past the end of text, up to --generate.")
    boolean forcesLength;

    @Option(
            names = "--input-spread",
            paramLabel = "PERCENT",
            description = "How much longer or shorter random prompts may be.")
    @Nullable
    String inputSpread;

    @Option(
            names = "--output-spread",
            paramLabel = "PERCENT",
            description = "How much less than --generate a request may ask for.")
    @Nullable
    String outputSpread;

    @Option(
            names = "--common-prefix",
            paramLabel = "PERCENT",
            description = "The share of random prompts that is alike (default: none).")
    @Nullable
    String commonPrefix;

    @Option(names = "--max-requests", paramLabel = "N", description = "Send each server no more requests than this.")
    @Nullable
    Long mostRequests;

    @Option(
            names = "--max-tokens",
            paramLabel = "N",
            description = "Use no more tokens of each server than this, in and out together.")
    @Nullable
    Long mostTokens;

    boolean hasLabelledData;

    void check(long endpoints) {
        boolean areGiven = whole
                || verbatim
                || forcesLength
                || Stream.of(servedModels, keyVariables, headers).anyMatch(list -> !list.isEmpty())
                || Stream.of(
                                api,
                                body,
                                conversations,
                                inputSpread,
                                outputSpread,
                                commonPrefix,
                                mostRequests,
                                mostTokens)
                        .anyMatch(Objects::nonNull);
        if (areGiven && endpoints == 0) {
            throw new IllegalArgumentException(
                    "--served-model and the other flags for servers are given, and no model is written openai:URL; leave them out");
        }
        if (Stream.of(servedModels, keyVariables).anyMatch(list -> list.size() > 1 && list.size() != endpoints)) {
            throw new IllegalArgumentException("there are " + endpoints
                    + " endpoints; give --served-model and --api-key-env once for all, or once for each");
        }
    }

    /** {@code index} is counted among the endpoints. */
    Endpoint of(String model, int index, @Nullable Path tokenizer) {
        boolean takesName = !servedModels.isEmpty() && !model.contains("#");
        Endpoint endpoint =
                (Endpoint) Model.of(takesName ? model + "#" + servedModels.get(index % servedModels.size()) : model);
        if (api != null || hasLabelledData) {
            endpoint = endpoint.withApi(Objects.requireNonNullElse(api, Api.EMBEDDINGS));
        }
        for (String header : headers) {
            String[] parts = header.split(":", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("--http-header has no colon; write it like 'X-Team: search'");
            }
            endpoint = endpoint.withHeader(parts[0].strip(), parts[1].strip());
        }
        endpoint =
                keyVariables.isEmpty() ? endpoint : endpoint.withKeyFrom(keyVariables.get(index % keyVariables.size()));
        endpoint = whole ? endpoint.withoutStreaming() : endpoint;
        endpoint = body == null ? endpoint : endpoint.withBody(body);
        endpoint = tokenizer == null ? endpoint : endpoint.withTokenizer(tokenizer);
        endpoint = conversations == null ? endpoint : endpoint.withConversations(conversations);
        endpoint = verbatim ? endpoint.verbatim() : endpoint;
        endpoint = forcesLength ? endpoint.withForcedLength() : endpoint;
        endpoint = mostRequests == null ? endpoint : endpoint.withMaxRequests(mostRequests);
        endpoint = mostTokens == null ? endpoint : endpoint.withMaxTokens(mostTokens);
        return endpoint.withInputSpread(share(inputSpread, "--input-spread"))
                .withOutputSpread(share(outputSpread, "--output-spread"))
                .withCommonPrefix(share(commonPrefix, "--common-prefix"));
    }

    private static double share(@Nullable String text, String flag) {
        return text == null || text.strip().matches("0%?") ? 0 : Arguments.fraction(text, flag);
    }
}
