package dev.tensorgauge.onnx;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps ONNX Runtime off the network. From 1.29 its Linux and macOS builds report their own start, before any call could
 * forbid it. Only an environment variable prevents that, and Java can't set one.
 */
final class Telemetry {
    private static final String VARIABLE = "ORT_DISABLE_TELEMETRY";

    private Telemetry() {}

    static OrtEnvironment silentEnvironment() throws OrtException {
        check(reportsItsStart(), System.getenv());
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        environment.setTelemetry(false);
        return environment;
    }

    static void check(boolean reportsItsStart, Map<String, String> environment) {
        if (reportsItsStart && !"1".equals(environment.get(VARIABLE))) {
            throw new IllegalArgumentException("this ONNX Runtime sends telemetry to Microsoft as it starts; set "
                    + VARIABLE + "=1 in the environment, use version 1.28, or give a session that you opened yourself");
        }
    }

    /** Its privacy notice says so, and unlike its version that survives being merged into one jar. */
    private static boolean reportsItsStart() {
        if (System.getProperty("os.name", "").startsWith("Windows")) {
            return false;
        }
        try {
            for (URL notice :
                    Collections.list(OrtEnvironment.class.getClassLoader().getResources("Privacy.md"))) {
                try (InputStream text = notice.openStream()) {
                    if (new String(text.readAllBytes(), UTF_8).contains(VARIABLE)) {
                        return true;
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Objects.toString(OrtEnvironment.class.getPackage().getImplementationVersion(), "")
                .matches("1\\.(29|[3-9]\\d)\\..*");
    }
}
