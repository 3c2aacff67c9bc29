package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.openai.Endpoint;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.Prices;

/** Holds a served model to a service level. Its arguments are the server's URL, which ends in /v1, and its name for the model. */
public final class Lesson16Endpoint {
    public static void main(String[] arguments) {
        if (arguments.length < 2) {
            System.err.println("usage: Lesson16Endpoint URL MODEL, as in http://127.0.0.1:8080/v1 smollm2");
            return;
        }
        Endpoint chat = Endpoint.of(arguments[0], arguments[1])
                .withInputSpread(0.25)
                // Whatever goes wrong, the server gets no more than this.
                .withMaxRequests(200);

        Report report = Benchmark.of(chat)
                .sequenceLengths(32)
                .generate(16)
                // With more callers the server does more, and each waits longer. search() finds the highest rate that
                // fits.
                .callers(1, 2, 4)
                .iterations(12)
                .budget("ttft.median<2s,tpot.median<150ms")
                .prices(Prices.ofAnHour(0.10))
                .run();
        System.out.println(report.format("details"));
    }
}
