package dev.tensorgauge.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads chats as OpenAI's fine-tuning files and ShareGPT keep them. */
final class Conversations {
    private static final Map<String, String> SHARE_GPT_ROLES = Map.of("human", "user", "gpt", "assistant");

    private Conversations() {}

    static List<List<Message>> read(Path file) {
        List<List<Message>> all = new ArrayList<>();
        for (JsonNode record : Json.parseSequence(TextFiles.read(file), file.toString())) {
            all.add(read(record, file + " record " + (all.size() + 1)));
        }
        if (all.isEmpty()) {
            throw new IllegalArgumentException(file + " holds no conversation; give at least one");
        }
        return all;
    }

    private static List<Message> read(JsonNode record, String where) {
        JsonNode turns = record.isArray()
                ? record
                : record.has("messages") ? record.path("messages") : record.path("conversations");
        List<Message> messages = new ArrayList<>();
        for (JsonNode turn : turns) {
            JsonNode role = turn.has("role") ? turn.path("role") : turn.path("from");
            JsonNode content = turn.has("content") ? turn.path("content") : turn.path("value");
            if (!role.isTextual() || !content.isTextual()) {
                throw new IllegalArgumentException(
                        where
                                + " has a turn without a role and a text; write each like {\"role\": \"user\", \"content\": \"Hello\"}");
            }
            messages.add(new Message(
                    SHARE_GPT_ROLES.getOrDefault(role.asText(), role.asText()), Require.text(content.asText())));
        }
        // The last answer is what the server is asked for.
        while (!messages.isEmpty() && messages.get(messages.size() - 1).role().equals("assistant")) {
            messages.remove(messages.size() - 1);
        }
        if (messages.isEmpty()) {
            throw new IllegalArgumentException(
                    where + " has no \"messages\" with a user's turn; for plain prompts, use --texts");
        }
        return List.copyOf(messages);
    }
}
