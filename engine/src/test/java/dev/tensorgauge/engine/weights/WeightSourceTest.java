package dev.tensorgauge.engine.weights;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.text.Config;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeightSourceTest {
    /** The outputs differ too little to show which kernel ran. */
    @ParameterizedTest
    @CsvSource({"fp32, hold", "int4, hold", "int4-tuned, holdForRoundedInputs", "w8a8, holdForIntegers"})
    void aPrecisionAsksTheBackendForItsOwnArithmetic(String precision, String method) {
        Set<String> asked = new HashSet<>();
        Backend backend = (Backend) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Backend.class}, (_, called, arguments) -> {
                    if (arguments[0] instanceof Weight weight
                            && weight.kind() == Weight.Kind.MATRIX
                            && weight.role() == Role.FFN) {
                        asked.add(called.getName());
                    }
                    return null;
                });
        WeightSource.random(Architecture.of(Config.read(Tiny.folder("qwen3").resolve("config.json"))))
                .loadInto(backend, Scheme.of(Precision.of(precision)), LoadProfile.off());
        assertThat(asked).containsExactly(method);
    }
}
