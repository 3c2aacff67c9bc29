package example;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.report.Report;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.util.DigestUtils;

@SpringBootApplication
public class Service {
    /** Its fork needs the application's classes and one of its libraries. */
    public static class Digest implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.of("digest", shape -> new byte[1000], DigestUtils::md5Digest);
        }
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Service.class, arguments);
        Report report = Benchmark.of(Model.fromFactory(Digest.class)).warmup(5).iterations(20).forks(2).run();
        System.out.println(Report.fromJson(report.toJson()).results().get(0));
    }
}
