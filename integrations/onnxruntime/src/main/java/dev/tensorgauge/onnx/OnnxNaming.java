package dev.tensorgauge.onnx;

import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.model.Precision;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads a MODEL string that names one ONNX file, or several as in {@code fp32=a.onnx,int8=b.onnx}. */
final class OnnxNaming {
    private static final Pattern NAMED_FILE =
            Pattern.compile("(?is)\\s*([\\w-]+)=(.+?\\.onnx(?:[@?#][^,]*)?)\\s*(?:,|$)");

    private OnnxNaming() {}

    static OnnxModel read(String model, HubSettings settings, boolean showsDownloads) {
        if (!NAMED_FILE.matcher(model).lookingAt() || new File(model).exists()) {
            OnnxLocation location = OnnxLocation.of(model, settings, showsDownloads);
            return OnnxModel.ofFile(nameOf(model), location.file()).foundAt(List.of(location));
        }
        if (!NAMED_FILE.matcher(model).replaceAll("").isBlank()) {
            throw new IllegalArgumentException(
                    "not every file in '" + model + "' has a precision; write it like fp32=a.onnx,int8=b.onnx");
        }
        List<MatchResult> named = NAMED_FILE.matcher(model).results().toList();
        Map<Precision, Path> files = new LinkedHashMap<>();
        List<OnnxLocation> locations = new ArrayList<>();
        for (MatchResult file : named) {
            OnnxLocation location = OnnxLocation.of(file.group(2), settings, showsDownloads);
            locations.add(location);
            if (files.put(Precision.of(file.group(1)), location.file()) != null) {
                throw new IllegalArgumentException(
                        "two files are called " + file.group(1) + "; name each by its own precision");
            }
        }
        return OnnxModel.of(nameOf(named.get(0).group(2)), files).foundAt(locations);
    }

    /** Stored reports match their rows by this. */
    private static String nameOf(String file) {
        return file.contains("://") ? file.strip() : new File(file.strip()).toString();
    }
}
