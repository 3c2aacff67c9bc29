package dev.tensorgauge.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.StatusLine;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One revision of a model on the hub, in the cache layout of {@code huggingface_hub}, so that each finds what the other
 * has downloaded. Every write is a rename of a finished, checked file, so processes that share the cache need no lock.
 */
public final class HubRepository {
    private static final Pattern ID = Pattern.compile("(?!.*(--|\\.\\.))(\\w[\\w.-]{0,95}/)?\\w[\\w.-]{0,95}");
    private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w.-]{0,127}");
    private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");
    private static final Pattern RELATIVE_PATH =
            Pattern.compile("(?!(.*/)?\\.{1,2}(/|$))[^/\\\\:\\p{Cc}]+(/[^/\\\\:\\p{Cc}]+)*");

    /** Hears of a download as it goes; the total is -1 if unknown. */
    public interface Progress {
        void downloaded(String file, long bytes, long total);

        /** Shows it on standard error, if asked to. */
        static Progress shownIf(boolean shown) {
            StatusLine line = StatusLine.onStandardError();
            return (file, bytes, total) -> {
                if (shown && bytes == total) {
                    line.clear();
                } else if (shown) {
                    line.update(
                            (double) bytes / total,
                            "downloading " + file + ": " + Units.bytes((double) bytes)
                                    + (total < 0 ? "" : " of " + Units.bytes((double) total)));
                }
            };
        }
    }

    private final String id;
    private final String revision;
    private String anchor = "config.json";
    private final HubSettings settings;
    private final HubClient client;
    private final Progress progress;
    private final Path root;
    private final Set<String> missing = new HashSet<>();
    private final Set<String> unknown = new TreeSet<>();
    private @Nullable String commit;
    private String trouble = "the hub is off or out of reach; go online";
    private @Nullable String whyUnconfirmed;
    private boolean offline;
    private boolean reached;

    public HubRepository(String id, String revision, HubSettings settings, Progress progress) {
        this(id, revision, settings, progress, wait -> LockSupport.parkNanos(wait.toNanos()));
    }

    HubRepository(String id, String revision, HubSettings settings, Progress progress, Consumer<Duration> sleeper) {
        if (!isId(id)) {
            throw new IllegalArgumentException("'" + id + "' is not a hub id; write it like owner/name");
        }
        this.id = id;
        this.revision = requireRelative(revision, "revision");
        this.settings = settings;
        this.progress = progress;
        client = new HubClient(settings, sleeper);
        root = settings.cache().resolve("models--" + id.replace("/", "--"));
        offline = settings.isOffline();
    }

    /** Names a file that it must have, by which its commit is asked for; config.json unless this is called first. */
    public synchronized HubRepository anchoredAt(String file) {
        anchor = requireRelative(file, "file");
        return this;
    }

    public static boolean isId(String text) {
        return ID.matcher(text).matches();
    }

    /** Refuses a name that could lead out of the folder that it is resolved in. */
    public static String requireRelative(String name, String what) {
        if (!RELATIVE_PATH.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    what + " '" + name + "' points outside its folder; expected a plain relative name");
        }
        return name;
    }

    /** The commit that the revision named when first asked; without the hub, the one that it named last time. */
    public synchronized String commit() {
        if (commit == null) {
            commit = COMMIT.matcher(revision).matches() ? revision : resolveRevision();
        }
        return commit;
    }

    /** Says so if the cache stood in for a hub that was asked, and did not tell the revision's commit. */
    public synchronized List<String> fallbacks() {
        String used = commit();
        return whyUnconfirmed == null
                ? List.of()
                : List.of("the hub " + whyUnconfirmed + ", so " + id + " is the cache's copy of '" + revision
                        + "' (commit " + used
                        + "), which may be out of date; name a commit after @, or set HF_HUB_OFFLINE, to ask for that");
    }

    private String resolveRevision() {
        Path reference = root.resolve("refs").resolve(revision);
        String cached =
                Files.isRegularFile(reference) ? TextFiles.read(reference).strip() : "";
        boolean isCached = PLAIN_NAME.matcher(cached).matches();
        if (offline && !isCached) {
            throw new IllegalArgumentException(id + " is not in the cache at " + settings.cache()
                    + ", and HF_HUB_OFFLINE is set; unset it, or give a folder");
        }
        try {
            HubClient.Metadata config = offline ? null : client.head(address(revision, anchor), !isCached);
            if (config == null || (isCached && isDenied(config))) {
                whyUnconfirmed = config == null ? null : "answered HTTP " + config.status();
                return cached;
            }
            reached = true;
            requireFound(config, anchor);
            if (!PLAIN_NAME.matcher(config.commit()).matches()) {
                throw new IOException("the reply names no commit, so it is not from a Hugging Face hub");
            }
            if (!config.commit().equals(cached)) {
                remember(reference, config.commit());
            }
            return config.commit();
        } catch (IOException e) {
            if (!isCached) {
                throw unreachable(id, e);
            }
            // A hub that is only busy is asked again, and waited for, if the cache turns out to lack a file.
            offline = !(e instanceof HubClient.Busy);
            whyUnconfirmed = offline ? "was out of reach" : "was busy";
            return cached;
        }
    }

    private static boolean isDenied(HubClient.Metadata reply) {
        return reply.status() != HttpURLConnection.HTTP_OK && reply.status() != HttpURLConnection.HTTP_NOT_FOUND;
    }

    private static void remember(Path note, String text) {
        try {
            TextFiles.write(note, text);
        } catch (IOException readOnly) {
            // It only saves a question, and a cache that can't be written can still be read.
        }
    }

    /** The file if it is in the cache already; this never downloads. */
    public Optional<Path> cached(String name) {
        return Optional.of(root.resolve("snapshots").resolve(commit()).resolve(requireRelative(name, "file")))
                .filter(Files::exists);
    }

    /** The file, downloaded if need be; empty if the repository has none of that name. */
    public synchronized Optional<Path> file(String name, LoadProfile profile) {
        Optional<Path> cached = cached(name);
        Path tombstone = root.resolve(".no_exist").resolve(commit()).resolve(name);
        if (cached.isPresent() || missing.contains(name) || Files.exists(tombstone)) {
            return cached;
        }
        if (offline) {
            unknown.add(name);
            return Optional.empty();
        }
        try (Span ignored = profile.phase(LoadProfile.DOWNLOAD)) {
            HubClient.Metadata metadata = client.head(address(commit(), name), true);
            if (!reached && isDenied(metadata) && cached(anchor).isPresent()) {
                // What the cache has still serves, as it does in Python.
                trouble = refusalOf(metadata, name);
                unknown.add(name);
                return Optional.empty();
            }
            reached = true;
            if (metadata.status() == HttpURLConnection.HTTP_NOT_FOUND
                    && Set.of("", "EntryNotFound").contains(metadata.errorCode())) {
                missing.add(name);
                if (!metadata.errorCode().isEmpty()) {
                    remember(tombstone, "");
                }
                return Optional.empty();
            }
            requireFound(metadata, name);
            return Optional.of(fetch(name, metadata));
        } catch (HubClient.Refused | FileSystemException e) {
            throw new UncheckedIOException(
                    "could not download " + name + " of " + id + ": " + e.getMessage()
                            + (e instanceof FileSystemException
                                    ? "; set HF_HUB_CACHE to a folder that can be written"
                                    : "; nothing was kept, so try again"),
                    e);
        } catch (IOException e) {
            if (!reached && cached(anchor).isPresent()) {
                trouble = String.valueOf(unreachable(name + " of " + id, e).getMessage());
                offline = true;
                return file(name, profile);
            }
            throw unreachable(name + " of " + id, e);
        }
    }

    /** Whether the repository has a file, without downloading it. */
    public synchronized boolean has(String name) {
        try {
            return cached(name).isPresent()
                    || (!offline && client.head(address(commit(), name), false).status() == HttpURLConnection.HTTP_OK);
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether a file was taken to be absent only because the hub could not be asked. */
    public synchronized boolean isUnknown(String name) {
        return unknown.contains(name);
    }

    /** Why files are {@link #isUnknown}, with the remedy. */
    public synchronized String trouble() {
        return trouble;
    }

    private Path fetch(String name, HubClient.Metadata metadata) throws IOException {
        if (metadata.etag().isEmpty()) {
            throw new HubClient.Refused("the hub gave no etag");
        }
        // A mirror's etag may hold any characters.
        Path blob = root.resolve("blobs")
                .resolve(
                        PLAIN_NAME.matcher(metadata.etag()).matches()
                                ? metadata.etag()
                                : UUID.nameUUIDFromBytes(metadata.etag().getBytes(UTF_8))
                                        .toString());
        Path entry = root.resolve("snapshots").resolve(commit()).resolve(name);
        Creation download = temporary -> client.download(
                address(commit(), name),
                metadata,
                temporary,
                bytes -> progress.downloaded(name, bytes, metadata.size()));
        writeAtomically(entry, temporary -> {
            if (link(temporary, blob)) {
                if (!Files.exists(blob)) {
                    writeAtomically(blob, download);
                }
            } else if (Files.exists(blob)) {
                Files.copy(blob, temporary);
            } else {
                download.create(temporary);
            }
        });
        return entry;
    }

    /** Without links, a file is kept in its snapshot alone. */
    private boolean link(Path entry, Path blob) {
        try {
            if (settings.allowsLinks()) {
                Files.createSymbolicLink(
                        entry, Objects.requireNonNull(entry.getParent()).relativize(blob));
            }
            return settings.allowsLinks();
        } catch (IOException | UnsupportedOperationException noLinksHere) {
            return false;
        }
    }

    private interface Creation {
        void create(Path file) throws IOException;
    }

    private static void writeAtomically(Path target, Creation creation) throws IOException {
        Path temporary = TextFiles.temporaryBeside(target);
        temporary.toFile().deleteOnExit();
        try {
            creation.create(temporary);
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private void requireFound(HubClient.Metadata metadata, String name) {
        if (metadata.status() != HttpURLConnection.HTTP_OK) {
            throw new IllegalArgumentException(refusalOf(metadata, name));
        }
    }

    private String refusalOf(HubClient.Metadata metadata, String name) {
        return switch (metadata.errorCode()) {
            case "RevisionNotFound" -> id + " has no revision '" + revision + "'; check its name";
            case "EntryNotFound" ->
                id + " has no " + name
                        + (name.equals("config.json")
                                ? "; give a model that transformers saved"
                                : "; check the file's name");
            case "GatedRepo" -> id + " is gated; accept its terms on the hub, and set HF_TOKEN";
            default ->
                "unknown model '" + id + "': no such folder or preset, and the hub answered HTTP " + metadata.status()
                        + "; check the name, and set HF_TOKEN if it is private";
        };
    }

    private HubUnreachableException unreachable(String what, IOException cause) {
        return new HubUnreachableException(
                "could not get " + what + " from " + settings.endpoint().getHost() + " (" + cause
                        + "); check the network, or give a folder",
                cause);
    }

    private URI address(String version, String name) {
        String path = Stream.of(name.split("/")).map(HubRepository::escape).collect(Collectors.joining("/"));
        return URI.create(settings.endpoint() + "/" + id + "/resolve/" + escape(version) + "/" + path);
    }

    private static String escape(String segment) {
        return URLEncoder.encode(segment, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
