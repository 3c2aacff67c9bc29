package dev.tensorgauge.harness.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.HdrHistogram.Histogram;

/** Where a fresh JVM finds the classes that this one has. */
final class ForkClassPath {
    // A jar or a folder within a jar, as Spring Boot writes it since 3.2, and before.
    private static final Pattern NESTED = Pattern.compile("jar:(?:nested:(.+)/!|file:(.+?)!/)([^!]+?)/?!/");
    private static final Map<String, Path> UNPACKED = new ConcurrentHashMap<>();

    private ForkClassPath() {}

    /** With what a host such as Spring Boot, Spark or Maven has added in class loaders of its own. */
    static String ofThisJvm() {
        Stream<String> added = Stream.of(
                        Thread.currentThread().getContextClassLoader(), ForkMain.class.getClassLoader())
                .flatMap(first -> Stream.iterate(first, Objects::nonNull, ClassLoader::getParent))
                .flatMap(loader -> loader instanceof URLClassLoader urls ? Stream.of(urls.getURLs()) : Stream.empty())
                .flatMap(url -> entryOf(url).stream());
        return Stream.concat(Stream.of(launchClassPath()), added)
                .distinct()
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static String launchClassPath() {
        return Stream.of("java.class.path", "jdk.module.path")
                .flatMap(property -> Stream.of(System.getProperty(property, "").split(File.pathSeparator)))
                .filter(entry -> !entry.isEmpty())
                .flatMap(entry -> Files.isDirectory(Path.of(entry))
                                && System.getProperty("jdk.module.path", "").contains(entry)
                        ? Stream.of(entry, entry + File.separator + "*")
                        : Stream.of(entry))
                .collect(Collectors.joining(File.pathSeparator));
    }

    static String ofCore() {
        return Stream.of(
                        ForkMain.class,
                        ObjectMapper.class,
                        JsonParser.class,
                        JsonValue.class,
                        Histogram.class,
                        CsvReader.class)
                .flatMap(type ->
                        entryOf(type.getProtectionDomain().getCodeSource().getLocation()).stream())
                .distinct()
                .collect(Collectors.joining(File.pathSeparator));
    }

    static Optional<String> entryOf(URL url) {
        if (url.getProtocol().equals("file")) {
            return Optional.of(fileAt(url.toString()).toString());
        }
        Matcher nested = NESTED.matcher(url.toString());
        if (!nested.matches()) {
            return Optional.empty();
        }
        Path jar = fileAt("file:" + Objects.requireNonNullElse(nested.group(1), nested.group(2)));
        String name = URLDecoder.decode(nested.group(3).replace("+", "%2B"), UTF_8);
        return Optional.of(UNPACKED.computeIfAbsent(url.toString(), unseen -> unpack(jar, name))
                .toString());
    }

    private static Path fileAt(String url) {
        return Path.of(URI.create(url.replace(" ", "%20")));
    }

    /** The JVM's own loader can't read within a jar, so it gets a copy, which lasts as long as this JVM. */
    private static Path unpack(Path jar, String name) {
        try (ZipFile outer = new ZipFile(jar.toFile())) {
            Path folder = Files.createTempDirectory("tensorgauge-classes-");
            folder.toFile().deleteOnExit();
            for (ZipEntry entry : Collections.list(outer.entries())) {
                Path copy = folder.resolve(entry.getName()).normalize();
                if (!entry.isDirectory() && copy.startsWith(folder.resolve(name)) && copy.startsWith(folder)) {
                    Files.createDirectories(copy.getParent());
                    Files.copy(outer.getInputStream(entry), copy);
                }
            }
            // They are deleted in the reverse order, and so each folder after its files.
            try (Stream<Path> copies = Files.walk(folder)) {
                copies.forEach(copy -> copy.toFile().deleteOnExit());
            }
            return folder.resolve(name);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "could not unpack " + name + " of " + jar + " for a fork (" + e
                            + "); set -Djava.io.tmpdir to a writable folder",
                    e);
        }
    }
}
