package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import java.time.Duration;
import java.util.function.Supplier;

/** Puts a service under load: first back to back, and then with requests that arrive whether it is ready or not. */
public final class Lesson07UnderLoad {
    public static void main(String[] arguments) {
        Model service = Model.ofVoid("2 ms service", _ -> Duration.ofMillis(2), time -> Thread.sleep(time));
        Supplier<Benchmark> briefly = () -> Benchmark.of(service).warmup(5).iterations(300);

        // A closed loop finds the capacity.
        System.out.println(briefly.get().callers(1, 2).run());

        // An open loop shows the queue that callers would really wait in; one caller can't serve 1,000 a second.
        System.out.println(briefly.get().rates(300, 1000).run());
    }
}
