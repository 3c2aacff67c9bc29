package dev.tensorgauge.examples;

import dev.tensorgauge.spark.ProfileAccumulator;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Percentiles over all tasks of a Spark job. It runs locally unless spark-submit names a master. */
public final class Lesson12Spark {
    public static void main(String[] arguments) {
        SparkConf settings = new SparkConf().setAppName("lesson").set("spark.ui.enabled", "false");
        if (!settings.contains("spark.master")) {
            settings.setMaster("local[2]").set("spark.driver.host", "127.0.0.1").set("spark.log.level", "ERROR");
        }
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            ProfileAccumulator profiles = ProfileAccumulator.register(spark);
            spark.parallelize(IntStream.range(0, 1000).boxed().toList(), 4)
                    .map(seed -> profiles.ofThisTask()
                            .latency()
                            .time("score", () -> new Random(seed).doubles(1000).sum()))
                    .count();
            System.out.println(profiles.value());
        }
    }
}
