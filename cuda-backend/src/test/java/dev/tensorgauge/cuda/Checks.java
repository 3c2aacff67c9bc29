package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.PrintWriter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs test classes without Maven, as the GPU archive must. */
final class Checks {
    private Checks() {}

    /** Runs the test methods whose names begin so. */
    static TestExecutionSummary run(Class<?> tests, String methods) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        PostDiscoveryFilter named =
                test -> FilterResult.includedIf(test.getDisplayName().startsWith(methods));
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(selectClass(tests))
                                .filters(named)
                                .build(),
                        listener);
        return listener.getSummary();
    }

    static void main(String[] classes) throws ClassNotFoundException {
        new CudaProvider().diagnose().forEach(System.out::println);
        boolean passed = true;
        for (String name : classes) {
            TestExecutionSummary summary = run(Class.forName(Checks.class.getPackageName() + "." + name), "");
            summary.printFailuresTo(new PrintWriter(System.out, true, UTF_8), 8);
            System.out.println(
                    name + ": " + summary.getTestsSucceededCount() + " of " + summary.getTestsFoundCount() + " passed");
            passed &= summary.getTestsSucceededCount() > 0 && summary.getTotalFailureCount() == 0;
        }
        System.exit(passed ? 0 : 1);
    }
}
