package dev.tensorgauge.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Here, because this module sees all the others. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("dev.tensorgauge");
    private static final List<String> TOP_DOWN = Stream.of(
                    "",
                    ".harness..",
                    ".quality",
                    ".run",
                    ".report",
                    ".monitor",
                    ".text",
                    ".hub",
                    ".model",
                    ".profile",
                    ".stats",
                    ".internal")
            .map(name -> "dev.tensorgauge" + name)
            .toList();

    @Test
    void coresPackagesImportDownwardsOnly() {
        for (int level = 1; level < TOP_DOWN.size(); level++) {
            noClasses()
                    .that()
                    .resideInAPackage(TOP_DOWN.get(level))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(TOP_DOWN.subList(0, level).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void theHarnessImportsFromScheduleThroughWorkerAndMeasureToPlan() {
        Map<String, List<String>> forbidden = Map.of(
                "plan", List.of("measure", "worker", "schedule", "judge"),
                "measure", List.of("worker", "schedule", "judge"),
                "worker", List.of("schedule", "judge"),
                "judge", List.of("measure", "worker", "schedule"));
        forbidden.forEach((part, others) -> noClasses()
                .that()
                .resideInAPackage("dev.tensorgauge.harness." + part)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        others.stream().map("dev.tensorgauge.harness."::concat).toArray(String[]::new))
                .check(CLASSES));
        assertThat(CLASSES.stream().map(JavaClass::getPackageName)).doesNotContain("dev.tensorgauge.harness");
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noLibraryOrInternalTypeIsPartOfTheApi() {
        String hidden =
                "dev\\.tensorgauge\\.(harness|quality|text|hub|internal|cli|cpu|engine\\.(arch|checkpoint|provider|inference|weights)).*";
        List<String> leaks = CLASSES.stream()
                .filter(type -> !type.getName().matches(hidden) && isPublic(type.reflect()))
                .flatMap(type -> Stream.<Executable[]>of(
                                type.reflect().getMethods(), type.reflect().getConstructors())
                        .flatMap(Stream::of))
                .map(member -> member.toGenericString())
                .filter(signature -> signature.matches(".*(com\\.fasterxml|org\\.HdrHistogram|" + hidden + ").*"))
                .toList();
        assertThat(CLASSES.contain(dev.tensorgauge.cuda.CudaProbe.class)).isTrue();
        assertThat(CLASSES.size()).isGreaterThan(100);
        assertThat(leaks).isEmpty();
    }

    private static boolean isPublic(Class<?> type) {
        return type == null || (Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass()));
    }

    @Test
    void nothingCallsAJacksonNewerThanTheOldestThatWeName() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String jar : List.of("annotations-2.12.7", "core-2.12.7", "databind-2.12.7.2")) {
            jars.add(Path.of("../core/target/jacksons/jackson-" + jar + ".jar")
                    .toUri()
                    .toURL());
        }
        try (URLClassLoader oldest = new URLClassLoader(jars.toArray(URL[]::new), null)) {
            assertThat(CLASSES.stream()
                            .flatMap(type -> type.getAccessesFromSelf().stream())
                            .map(JavaAccess::getTarget)
                            .filter(target -> target.getOwner().getName().startsWith("com.fasterxml")))
                    .isNotEmpty()
                    .allSatisfy(target -> {
                        Class<?> owner = oldest.loadClass(target.getOwner().getName());
                        assertThat(Stream.of(owner.getMethods(), owner.getDeclaredMethods(), owner.getFields())
                                        .flatMap(Stream::of)
                                        .anyMatch(member -> target.getName().matches("<init>|" + member.getName())))
                                .as(target.getFullName())
                                .isTrue();
                    });
        }
    }
}
