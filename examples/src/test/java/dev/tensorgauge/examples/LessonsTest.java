package dev.tensorgauge.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.profile.Section;
import dev.tensorgauge.run.ForkOptions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class LessonsTest {
    private static String run(Section.VoidBody<Exception> lesson) throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PrintStream real = System.out;
        System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
        try {
            lesson.run();
        } finally {
            System.setOut(real);
        }
        return out.toString(StandardCharsets.UTF_8);
    }

    @Test
    void anyCode() throws Exception {
        assertThat(run(() -> Lesson01AnyCode.main(new String[0]))).contains("batch 1", "median at batch 8");
    }

    @Test
    void checkpoint() throws Exception {
        assertThat(run(() -> Lesson02Checkpoint.main(new String[0])))
                .contains("2x16", "384 dimensions", "weights are random");
    }

    /** CI hands the logs that this leaves in target/ to TensorBoard's and Chrome's own readers. */
    @Test
    void theTrainingLoopsLossFalls() throws Exception {
        Path logs = Files.createDirectories(Path.of("target/training-logs"));
        Stream.of(logs.toFile().listFiles())
                .forEach(old -> assertThat(old.delete()).isTrue());
        // Its leak verdict is of the whole heap, so it gets a JVM to itself, whose collections leave no garbage behind.
        Process lesson = new ProcessBuilder(
                        ForkOptions.inherited().java().toString(),
                        "--add-modules=jdk.incubator.vector",
                        "-XX:+UseSerialGC",
                        "-XX:MarkSweepAlwaysCompactCount=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Lesson03TrainingLoop.class.getName(),
                        logs.toString())
                .redirectErrorStream(true)
                .start();
        String out = new String(lesson.getInputStream().readAllBytes(), UTF_8);
        assertThat(lesson.waitFor()).as(out).isZero();
        assertThat(out)
                .contains("1000 steps", "falling", "backward", "optimizer", "leaks: heap stable")
                .containsPattern("accuracy (9\\d|100)");
        double[] losses = Files.readAllLines(logs.resolve("events.jsonl")).stream()
                .filter(line -> line.contains("\"loss\""))
                .mapToDouble(line -> Double.parseDouble(line.replaceFirst(".*\"value\":(.*)}", "$1")))
                .toArray();
        assertThat(losses[0]).isCloseTo(Math.log(3), within(0.3));
        assertThat(losses[999]).isLessThan(0.1);
    }

    @Test
    @Tag("slow")
    void whichPrecision() throws Exception {
        String tiny = System.getProperty("tensorgauge.root") + "/engine/src/test/resources/tiny/bert";
        assertThat(run(() -> Lesson04WhichPrecision.main(new String[] {tiny})))
                .contains("Best within size<30MB,loss<1%", "ship ");
    }

    @Test
    void streaming() throws Exception {
        assertThat(run(() -> Lesson05Streaming.main(new String[0]))).contains("1x512+32", "gap p99");
    }

    @Test
    void isItFaster() throws Exception {
        assertThat(run(() -> Lesson06IsItFaster.main(new String[0])))
                .contains("scan against sort: ", "could have seen");
    }

    @Test
    void reports(@TempDir Path folder) throws Exception {
        assertThat(run(() -> Lesson08Reports.main(new String[] {folder.toString()})))
                .startsWith("### sort");
        assertThat(folder.toFile().list()).hasSize(7);
    }

    /** CI runs it, on Java 17 and the real MiniLM. */
    @Test
    void theOnnxLessonIsShort() throws Exception {
        assertThat(Files.readAllLines(Path.of("src/main/java/dev/tensorgauge/examples/Lesson09Onnx.java")))
                .hasSizeLessThan(20);
    }

    @Test
    void assertions() throws Exception {
        assertThat(run(() -> Lesson10Assertions.main(new String[0]))).contains("Inconclusive", "it needs 299");
    }

    @Test
    void micrometer() throws Exception {
        assertThat(run(() -> Lesson11Micrometer.main(new String[0])))
                .contains("calls_total{name=\"ranker\",section=\"score\"} 100");
    }

    @Test
    @Tag("slow")
    void spark() throws Exception {
        assertThat(run(() -> Lesson12Spark.main(new String[0])))
                .contains("4 tasks")
                .containsPattern("score +1000");
    }

    @Test
    void langChain4j() throws Exception {
        String text = System.getProperty("tensorgauge.root") + "/integrations/onnxruntime/src/test/resources/text/";
        assertThat(run(() ->
                        Lesson13LangChain4j.main(new String[] {text + "onnx/model.onnx", text + "tokenizer.json"})))
                .contains("batch 8", "timed");
    }

    @Test
    @Tag("slow")
    void quality() throws Exception {
        String tiny = System.getProperty("tensorgauge.root") + "/engine/src/test/resources/tiny-tasks/mpnet-dense";
        assertThat(run(() -> Lesson14Quality.main(new String[] {"data/pairs.csv", tiny})))
                .contains("on 150 examples", "shared words", "duplicates_found");
    }

    @Test
    void underLoad() throws Exception {
        assertThat(run(() -> Lesson07UnderLoad.main(new String[0])))
                .contains("batch 1 c2", "overloaded: requests came faster");
    }

    @Test
    @Tag("slow")
    void djl() throws Exception {
        assertThat(run(() -> Lesson15Djl.main(new String[0]))).contains("! input_bound: ", "150 steps", "optimizer");
    }

    @Test
    @Tag("slow")
    @EnabledIfEnvironmentVariable(named = "LLAMA_URL", matches = ".+")
    void endpoint() throws Exception {
        assertThat(run(() -> Lesson16Endpoint.main(new String[] {System.getenv("LLAMA_URL"), "smollm2"})))
                .contains("1x32+16 c4", "goodput/s", "cost/M tokens", "usage");
    }
}
