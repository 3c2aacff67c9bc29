package dev.tensorgauge.internal;

/** The MODEL strings that name a server. */
public final class ServerNames {
    public static final String PREFIX = "openai:";

    private ServerNames() {}

    public static boolean isServer(String model) {
        return model.strip().startsWith(PREFIX);
    }
}
