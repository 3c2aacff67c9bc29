package dev.tensorgauge.maven;

import dev.tensorgauge.internal.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A copy of the project at one commit, in a temporary folder. The user's repository is only read. */
final class Checkout implements AutoCloseable {
    final String commit;
    private final Path original;
    private final Path copy;

    Checkout(Path project, String ref) throws IOException {
        original = Path.of(git(
                project,
                project + " is in no git repository, and the gate needs one; use the goals baseline and check",
                "rev-parse",
                "--show-toplevel"));
        commit = git(
                project,
                "git doesn't know the ref '" + ref + "'; fetch it, as with fetch-depth: 0 in actions/checkout",
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                ref + "^{commit}");
        copy = Files.createTempDirectory("tensorgauge-baseline-");
        String trouble = "could not check out " + ref;
        try {
            // A clone would lack a commit that no branch has, such as origin/main in a shallow checkout.
            git(copy, trouble, "init", "--quiet");
            git(copy, trouble, "fetch", "--quiet", "--depth=1", original.toUri().toString(), commit);
            git(copy, trouble, "checkout", "--quiet", "--detach", commit);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private static String git(Path folder, String trouble, String... arguments) {
        return Commands.run(
                folder, Stream.concat(Stream.of("git"), Stream.of(arguments)).toList(), trouble);
    }

    /** Where a file of the working tree is in the copy. */
    Path copyOf(Path file) throws IOException {
        return copy.resolve(original.toRealPath().relativize(file.toRealPath()));
    }

    @Override
    public void close() throws IOException {
        TextFiles.deleteTree(copy);
    }
}
