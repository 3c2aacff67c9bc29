package dev.tensorgauge.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A peer in a Python process of its own, which answers each line of words with a line of numbers. */
final class PythonPeer implements AutoCloseable {
    private final Process process;

    PythonPeer(String script, String... arguments) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command(script, arguments)).redirectError(ProcessBuilder.Redirect.INHERIT);
        // These would hold OpenBLAS to an older CPU's kernels.
        builder.environment().keySet().removeAll(List.of("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"));
        builder.environment().put("HF_HUB_DISABLE_TELEMETRY", "1");
        process = builder.start();
    }

    private static List<String> command(String script, String... arguments) {
        return Stream.concat(
                        Stream.of(
                                System.getenv().getOrDefault("PEER_PYTHON", "python3"),
                                Path.of(System.getProperty("peers", "benchmarks/peers"), script)
                                        .toString()),
                        Stream.of(arguments))
                .toList();
    }

    /** A file of a hub model, by way of Hugging Face's own client. */
    static String file(String repository, String name) throws IOException {
        try (PythonPeer files = new PythonPeer("model_files.py", repository, name)) {
            return files.line();
        }
    }

    static float[] parse(String line) {
        String[] words = line.strip().split(" ", -1);
        float[] numbers = new float[words.length];
        IntStream.range(0, words.length).forEach(i -> numbers[i] = Float.parseFloat(words[i]));
        return numbers;
    }

    float[] ask(String question) throws IOException {
        process.outputWriter().write(question + "\n");
        process.outputWriter().flush();
        return parse(line());
    }

    private String line() throws IOException {
        String line = process.inputReader().readLine();
        if (line == null) {
            throw new IOException(
                    "the peer ended; install benchmarks/peers/requirements.txt, and set PEER_PYTHON to that Python");
        }
        return line;
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
