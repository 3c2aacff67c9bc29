package dev.tensorgauge.hub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.profile.LoadProfile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a hub and its storage, both mocked on loopback. */
class HubRepositoryTest {
    private static final String COMMIT = "a".repeat(40);
    private static final byte[] WEIGHTS = "0123456789".repeat(1000).getBytes(StandardCharsets.UTF_8);

    // What git hash-object prints for "{}".
    private static final String CONFIG_ETAG = "9e26dfeeb6e641a33dae4961196235bdb965b21b";

    @TempDir
    Path cache;

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<Long> waits = new CopyOnWriteArrayList<>();
    private final Queue<HttpHandler> hubFaults = new ConcurrentLinkedQueue<>();
    private final Queue<HttpHandler> storageFaults = new ConcurrentLinkedQueue<>();
    private final Map<String, String> variables = new HashMap<>();
    private HttpServer hub;
    private HttpServer storage;
    private String weightsEtag;

    @BeforeEach
    void start() throws Exception {
        weightsEtag =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(WEIGHTS));
        storage = serve("storage", storageFaults, exchange -> {
            String range = exchange.getRequestHeaders().getFirst("Range");
            int from = range == null ? 0 : Integer.parseInt(range.replaceAll("\\D", ""));
            reply(exchange, range == null ? 200 : 206, Arrays.copyOfRange(WEIGHTS, from, WEIGHTS.length));
        });
        hub = serve("hub", hubFaults, this::answer);
        variables.putAll(
                Map.of("HF_ENDPOINT", address(hub), "HF_HUB_CACHE", cache.toString(), "HF_TOKEN", "hf_secret"));
    }

    @AfterEach
    void stop() {
        hub.stop(0);
        storage.stop(0);
    }

    private HttpServer serve(String name, Queue<HttpHandler> faults, HttpHandler usual) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(String.join(
                    " ",
                    name,
                    exchange.getRequestMethod(),
                    exchange.getRequestHeaders().getFirst("Range"),
                    exchange.getRequestHeaders().getFirst("Authorization")));
            try (exchange) {
                Objects.requireNonNullElse(faults.poll(), usual).handle(exchange);
            }
        });
        server.start();
        return server;
    }

    private static String address(HttpServer server) {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (path.endsWith("/config.json") && !path.startsWith("/api")) {
            reply(exchange, 307, new byte[0], "Location", "/api/resolve-cache" + path);
        } else if (path.endsWith("/config.json")) {
            reply(
                    exchange,
                    200,
                    "{}".getBytes(StandardCharsets.UTF_8),
                    "X-Repo-Commit",
                    COMMIT,
                    "ETag",
                    "W/\"" + CONFIG_ETAG + "\"");
        } else if (path.endsWith("/weights")) {
            reply(
                    exchange,
                    302,
                    new byte[0],
                    "Location",
                    address(storage) + "/blob",
                    "X-Repo-Commit",
                    COMMIT,
                    "X-Linked-Etag",
                    '"' + weightsEtag + '"',
                    "X-Linked-Size",
                    "10000");
        } else {
            reply(exchange, 404, new byte[0], "X-Error-Code", "EntryNotFound");
        }
    }

    private static void reply(HttpExchange exchange, int status, byte[] body, String... headers) throws IOException {
        for (int i = 0; i < headers.length; i += 2) {
            exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
        }
        boolean empty = body.length == 0 || exchange.getRequestMethod().equals("HEAD");
        exchange.sendResponseHeaders(status, empty ? -1 : body.length);
        if (!empty) {
            exchange.getResponseBody().write(body);
        }
    }

    private static void dropHalfway(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, WEIGHTS.length);
        exchange.getResponseBody().write(WEIGHTS, 0, 4003);
        exchange.getResponseBody().flush();
    }

    private HubRepository repository() {
        return new HubRepository(
                "owner/name",
                "main",
                new HubSettings(variables),
                (file, done, total) -> {},
                wait -> waits.add(wait.toSeconds()));
    }

    private Path get(String name) {
        return repository().file(name, LoadProfile.off()).orElseThrow();
    }

    @Test
    void downloadsIntoHuggingFacesLayoutOnceAndKeepsTheTokenAtTheHub() throws IOException {
        Path root = cache.resolve("models--owner--name");
        assertThat(get("config.json")).hasContent("{}");
        assertThat(get("sub/weights"))
                .isEqualTo(root.resolve("snapshots/" + COMMIT + "/sub/weights"))
                .hasBinaryContent(WEIGHTS);
        assertThat(get("sub/weights").toRealPath())
                .isEqualTo(root.resolve("blobs/" + weightsEtag).toRealPath());
        assertThat(Files.readString(root.resolve("refs/main"))).isEqualTo(COMMIT);
        assertThat(repository().file("absent.json", LoadProfile.off())).isEmpty();
        assertThat(root.resolve(".no_exist/" + COMMIT + "/absent.json")).exists();
        assertThat(requests)
                .filteredOn(request -> request.startsWith("storage"))
                .containsExactly("storage GET null null");
        assertThat(requests)
                .filteredOn(request -> request.startsWith("hub"))
                .allMatch(request -> request.endsWith("Bearer hf_secret"));
    }

    @Test
    void aDroppedDownloadResumes() {
        storageFaults.add(HubRepositoryTest::dropHalfway);
        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
        assertThat(requests).contains("storage GET bytes=4003- null");
    }

    @Test
    void anIgnoredRangeStartsAgain() {
        storageFaults.add(HubRepositoryTest::dropHalfway);
        storageFaults.add(exchange -> reply(exchange, 200, WEIGHTS));
        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
    }

    @Test
    void aBusyHubIsWaitedForAndThenGivenUpOn() {
        hubFaults.add(exchange -> reply(exchange, 429, new byte[0], "Retry-After", "17"));
        hubFaults.addAll(Collections.<HttpHandler>nCopies(5, exchange -> reply(exchange, 503, new byte[0])));
        assertThatThrownBy(() -> get("weights"))
                .isInstanceOf(HubUnreachableException.class)
                .hasMessageContaining("503");
        assertThat(waits).containsExactly(17L, 2L, 4L, 8L, 8L);
    }

    @Test
    void aWrongChecksumLeavesNothingBehind() {
        storageFaults.add(exchange -> reply(exchange, 200, new byte[WEIGHTS.length]));
        assertThatThrownBy(() -> get("weights")).hasMessageContaining("checksum");
        assertThat(cache.resolve("models--owner--name/blobs")).isEmptyDirectory();
        assertThat(cache.resolve("models--owner--name/snapshots/" + COMMIT)).isEmptyDirectory();
        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
    }

    @ParameterizedTest
    @CsvSource({
        "401, RepoNotFound, unknown model 'owner/name'",
        "403, GatedRepo, is gated",
        "404, RevisionNotFound, no revision 'main'"
    })
    void aRefusalNamesItsCause(int status, String code, String message) {
        hubFaults.add(exchange -> reply(exchange, status, new byte[0], "X-Error-Code", code));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> get("weights"))
                .withMessageContaining(message)
                .withMessageNotContaining("hf_secret");
    }

    @Test
    void namesFromTheHubStayInsideTheCache() throws IOException {
        assertThatIllegalArgumentException().isThrownBy(() -> get("../weights"));
        weightsEtag = "../../escape";
        assertThat(get("weights").toRealPath())
                .hasParent(cache.resolve("models--owner--name/blobs").toRealPath());
    }

    @Test
    void oneBusyReplyDoesNotTakeARunOffline() {
        get("config.json");
        hubFaults.add(exchange -> reply(exchange, 429, new byte[0]));
        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
    }

    @Test
    void aGatedModelServesWhatIsCachedAndNamesItsGateForTheRest() {
        get("config.json");
        hubFaults.addAll(Collections.<HttpHandler>nCopies(
                2, exchange -> reply(exchange, 401, new byte[0], "X-Error-Code", "GatedRepo")));
        HubRepository repository = repository();

        assertThat(repository.file("config.json", LoadProfile.off())).isPresent();
        assertThat(repository.file("weights", LoadProfile.off())).isEmpty();
        assertThat(repository.isUnknown("weights")).isTrue();
        assertThat(repository.trouble()).contains("is gated");
    }

    @Test
    void aCacheThatCannotTakeNotesStillServes() throws IOException {
        get("weights");
        // A file in a folder's place stops even the superuser.
        for (String notes : List.of("refs", ".no_exist")) {
            TextFiles.deleteTree(cache.resolve("models--owner--name").resolve(notes));
            Files.createFile(cache.resolve("models--owner--name").resolve(notes));
        }
        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
        assertThat(repository().file("absent.json", LoadProfile.off())).isEmpty();
    }

    @Test
    void aMirrorMayRedirectToItsStorageWithAnEtagThatIsNoChecksum() {
        HttpHandler mirror = exchange -> reply(
                exchange,
                302,
                new byte[0],
                "Location",
                address(storage) + "/blob",
                "X-Repo-Commit",
                COMMIT,
                "ETag",
                "b".repeat(40));
        hubFaults.addAll(Collections.nCopies(3, mirror));

        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
        assertThat(requests)
                .filteredOn(request -> request.startsWith("storage"))
                .containsExactly("storage GET null null");
    }

    @Test
    void theTokenAndLinksCanBeTurnedOffAndAFileIsThenStoredOnce() {
        variables.putAll(Map.of("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", "HF_HUB_DISABLE_SYMLINKS", "true"));

        assertThat(get("weights")).hasBinaryContent(WEIGHTS);
        assertThat(cache.resolve("models--owner--name/blobs")).doesNotExist();
        assertThat(requests).isNotEmpty().noneMatch(request -> request.contains("hf_secret"));
    }

    @ParameterizedTest
    @CsvSource({
        "huggingface.co/gpt2/, gpt2, main, ''",
        "https://hf.co/gpt2/commit/abc123, gpt2, abc123, ''",
        "https://huggingface.co/a/b/commit/abc123?x=1#y, a/b, abc123, ''",
        "https://huggingface.co/a/b/tree/main/text%20encoder/v1.0, a/b, main, text encoder/v1.0",
        "https://huggingface.co/a/b/tree/refs%2Fpr%2F7, a/b, refs/pr/7, ''",
        "https://huggingface.co/a/b/blob/refs/pr/7/onnx/a+b.onnx, a/b, refs/pr/7, onnx/a+b.onnx"
    })
    void anAddressKeepsItsRevisionAndItsFolder(String url, String id, String revision, String path) {
        assertThat(HubAddress.parse(url)).contains(new HubAddress(id, revision, path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b/discussions/7", "datasets/a/b", "spaces/a", "a/b/tree"})
    void otherPagesAreRefused(String page) {
        assertThatIllegalArgumentException().isThrownBy(() -> HubAddress.parse("https://huggingface.co/" + page));
    }

    @Test
    void theCacheServesWhenTheHubIsDownOrSwitchedOff() {
        get("weights");
        hubFaults.add(exchange -> reply(exchange, 503, new byte[0]));
        assertThat(get("weights")).exists();
        requests.clear();
        variables.put("HF_HUB_OFFLINE", "yes");
        assertThat(get("weights")).exists();
        assertThat(repository().file("other", LoadProfile.off())).isEmpty();
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"429, was busy", "401, answered HTTP 401", "0, was out of reach"})
    void aCommitThatOnlyTheCacheVouchesForIsAFallback(int status, String why) {
        assertThat(repository().fallbacks()).isEmpty();
        if (status == 0) {
            hub.stop(0);
        } else {
            hubFaults.add(exchange -> reply(exchange, status, new byte[0]));
        }
        assertThat(repository().fallbacks()).singleElement().asString().contains(why, "owner/name", COMMIT);

        variables.put("HF_HUB_OFFLINE", "yes");
        assertThat(repository().fallbacks()).isEmpty();
    }

    @Test
    void aPinnedCommitFallsBackOnTheCacheToo() {
        get("config.json");
        hubFaults.addAll(Collections.<HttpHandler>nCopies(6, exchange -> reply(exchange, 503, new byte[0])));
        HubRepository pinned = new HubRepository(
                "owner/name", COMMIT, new HubSettings(variables), (file, done, total) -> {}, any -> {});
        assertThat(pinned.file("modules.json", LoadProfile.off())).isEmpty();
        assertThat(pinned.isUnknown("modules.json")).isTrue();
    }

    @Test
    void downloadsOfOneFileMayRace() {
        List<CompletableFuture<Path>> racers = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> get("weights"), task -> new Thread(task).start()))
                .limit(4)
                .toList();
        racers.forEach(racer -> assertThat(racer.join()).hasBinaryContent(WEIGHTS));
        assertThat(cache.resolve("models--owner--name/blobs").toFile().list()).containsExactly(weightsEtag);
    }

    @ParameterizedTest
    @CsvSource({
        "HF_HOME, /a, /a/hub",
        "HF_HUB_CACHE, /a/$UNSET, /a/$UNSET",
        "XDG_CACHE_HOME, /a, /a/huggingface/hub",
        "HUGGINGFACE_HUB_CACHE, /a, /a",
        "HOME, /a, /a/.cache/huggingface/hub"
    })
    void theCacheIsWherePythonPutsIt(String variable, String value, Path expected) {
        assertThat(new HubSettings(Map.of(variable, value)).cache()).isEqualTo(expected);
    }
}
