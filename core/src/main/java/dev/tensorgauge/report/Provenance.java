package dev.tensorgauge.report;

import dev.tensorgauge.model.ModelOrigin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run measured. What is not known is null.
 *
 * @param commit of the project, if the run was in a git checkout
 * @param dataHash of the labelled examples or the texts, whatever their file's layout
 * @param models by name, those that tell their origin
 */
public record Provenance(@Nullable Commit commit, @Nullable String dataHash, Map<String, ModelOrigin> models) {
    static final Provenance UNKNOWN = new Provenance(null, null, Map.of());

    /**
     * The commit that was checked out.
     *
     * @param timestamp when it was committed, in ISO 8601
     * @param modified whether tracked files had been changed since
     */
    public record Commit(String id, String timestamp, boolean modified) {
        public Commit {
            Stream.of(id, timestamp).forEach(Objects::requireNonNull);
        }

        /** Its first characters, with a "+" if it was modified. */
        @Override
        public String toString() {
            return abridged(id) + (modified ? "+" : "");
        }
    }

    public Provenance {
        models = Collections.unmodifiableMap(new TreeMap<>(models));
    }

    /** How a later run's weights and data differ from these, where both know them. */
    public List<String> differences(Provenance later) {
        List<String> differences = new ArrayList<>();
        Map<String, String> theirs = later.hashes();
        hashes().forEach((what, hash) -> {
            String other = theirs.getOrDefault(what, hash);
            if (!other.equals(hash)) {
                differences.add(what + " changed from " + abridged(hash) + " to " + abridged(other));
            }
        });
        return differences;
    }

    private Map<String, String> hashes() {
        Map<String, String> hashes = new LinkedHashMap<>();
        BiConsumer<String, @Nullable String> add =
                (what, hash) -> Optional.ofNullable(hash).ifPresent(known -> hashes.put(what, known));
        models.forEach((name, origin) -> {
            add.accept("the revision of " + name, origin.revision());
            add.accept("the weights of " + name, origin.weightsSha256());
            add.accept("the inputs of " + name, origin.inputsSha256());
        });
        add.accept("the data", dataHash);
        return hashes;
    }

    /** What is known, by name, for a page. */
    Map<String, String> facts() {
        Map<String, String> facts = new LinkedHashMap<>();
        if (commit != null) {
            facts.put("Commit", abridged(commit.id()) + (commit.modified() ? ", with changes" : ""));
        }
        hashes().forEach((what, hash) -> facts.put("T" + what.substring(1), abridged(hash)));
        return facts;
    }

    private static String abridged(String id) {
        return id.matches("\\p{XDigit}{11,}") ? id.substring(0, 10) : id;
    }
}
