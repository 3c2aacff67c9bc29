package dev.tensorgauge.harness.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.run.ForkOptions;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForkCommandTest {
    private static final List<String> OF_THE_MODEL =
            List.of("-XX:+UseSerialGC", "-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000", "-Xss2m");

    private static List<String> flagsWith(String usersFlag) {
        List<String> command = ForkCommand.of(ForkOptions.inherited().withFlags(usersFlag), OF_THE_MODEL, "socket")
                .command();
        return command.subList(1, command.size() - 2);
    }

    @Test
    void theUsersFlagsFollowTheModels() {
        assertThat(flagsWith("-Xmx1g"))
                .containsExactly(
                        "-XX:+UseSerialGC",
                        "-XX:+UseCountedLoopSafepoints",
                        "-XX:LoopStripMiningIter=1000",
                        "-Xss2m",
                        "-Xmx1g");
    }

    @Test
    void theUsersCollectorReplacesTheModelsAndWhatGoesWithIt() {
        assertThat(flagsWith("-XX:+UseParallelGC")).containsExactly("-Xss2m", "-XX:+UseParallelGC");
    }
}
