package dev.tensorgauge.openai;

import dev.tensorgauge.internal.Json;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All that is said of an endpoint, as plain data for a fork. It holds the name of the key's variable, and never the key. */
final class Settings {
    public String url = "";
    public String servedModel = "";
    public Api api = Api.CHAT;
    public boolean streams = true;
    public String keyVariable = "OPENAI_API_KEY";
    public Map<String, String> headers = new TreeMap<>();
    public String body = "{}";
    public @Nullable String tokenizer;
    public @Nullable String conversations;
    public boolean verbatim;
    public boolean forcesLength;
    public double inputSpread;
    public double outputSpread;
    public double commonPrefix;
    public long mostRequests = Long.MAX_VALUE;
    public long mostTokens = Long.MAX_VALUE;

    static Settings read(String json) {
        return Json.read(json, Settings.class, "an endpoint's recipe");
    }

    boolean hasACap() {
        return Math.min(mostRequests, mostTokens) < Long.MAX_VALUE;
    }

    /** The URL's query, such as Azure's api-version, stays at the end. */
    URI target() {
        String[] parts = url.split("\\?", 2);
        return URI.create(parts[0] + api.path + (parts.length == 2 ? "?" + parts[1] : ""));
    }

    /** For messages. A query may hold a secret. */
    String address() {
        return target().toString().replaceFirst("\\?.*", "");
    }
}
