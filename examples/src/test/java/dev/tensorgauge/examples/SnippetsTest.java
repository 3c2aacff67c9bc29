package dev.tensorgauge.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.run.ForkOptions;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every Java block of the README and the docs, word for word. */
class SnippetsTest {
    private static final Path ROOT = Path.of(System.getProperty("tensorgauge.root"));
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String IMPORTS = Stream.of(
                    "java.nio.file",
                    "java.time",
                    "java.util",
                    "dev.tensorgauge",
                    "dev.tensorgauge.model",
                    "dev.tensorgauge.monitor",
                    "dev.tensorgauge.profile",
                    "dev.tensorgauge.report",
                    "dev.tensorgauge.run",
                    "dev.tensorgauge.engine",
                    "dev.tensorgauge.cuda",
                    "dev.tensorgauge.onnx",
                    "dev.tensorgauge.micrometer",
                    "dev.tensorgauge.spark",
                    "dev.tensorgauge.djl",
                    "dev.tensorgauge.mlflow",
                    "dev.tensorgauge.openai",
                    "static dev.tensorgauge.junit.TensorgaugeAssertions")
            .map(name -> "import " + name + ".*; ")
            .collect(joining());

    @TempDir
    Path folder;

    /** Returns the classes of the blocks that are statements. Those that are whole programs, .ci/check-install runs. */
    private List<String> compileAll() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", folder.toString()));
        List<String> classes = new ArrayList<>();
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList()) {
                for (MatchResult block : Pattern.compile("(?s)```java\n(.*?)```")
                        .matcher(Files.readString(page))
                        .results()
                        .toList()) {
                    Matcher program = Pattern.compile("public class (\\w+)").matcher(block.group(1));
                    String name = program.find()
                            ? program.group(1)
                            : page.getFileName().toString().replaceAll("\\W", "_") + block.start();
                    String source = block.group(1);
                    if (!program.find(0)) {
                        classes.add(name);
                        source = IMPORTS + "public class " + name + " extends " + Snippet.class.getName()
                                + " { public void run() throws Exception {\n" + source + "}}";
                    }
                    arguments.add(Files.writeString(folder.resolve(name + ".java"), source)
                            .toString());
                }
            }
        }
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, complaints, arguments.toArray(String[]::new));
        assertThat(status).as(complaints.toString(UTF_8)).isZero();
        return classes;
    }

    @Test
    void theyCompile() throws IOException {
        assertThat(compileAll()).hasSizeGreaterThan(10);
    }

    /** In a JVM whose working folder holds the files that they name. */
    @Test
    @Tag("slow")
    void theyRun() throws Exception {
        List<String> command =
                new ArrayList<>(List.of(ForkOptions.inherited().java().toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-Dtensorgauge.root=" + ROOT, "-cp", CLASS_PATH + File.pathSeparator + ".", Snippet.class.getName()));
        command.addAll(compileAll());
        Process snippets = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(snippets.getInputStream().readAllBytes(), UTF_8);
        assertThat(snippets.waitFor()).as(output).isZero();
    }
}
