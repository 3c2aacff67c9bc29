package dev.tensorgauge.openai;

import java.util.List;

/** One turn of a conversation. A plain prompt is a user's only turn. */
record Message(String role, String content) {
    static List<Message> prompt(String text) {
        return List.of(new Message("user", text));
    }
}
