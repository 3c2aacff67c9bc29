package dev.tensorgauge.cuda;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds NVIDIA's libraries, and remembers each place that it tried. */
@SuppressWarnings("restricted")
final class LibrarySearch {
    static final String PATH_VARIABLE = "TENSORGAUGE_CUDA_PATH";
    private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    /** Stands among the folders for the system's own search. */
    private static final Path SYSTEM = Path.of("");

    private final List<Path> folders;
    private final List<String> tried = new ArrayList<>();

    LibrarySearch(List<Path> folders) {
        this.folders = folders;
    }

    /** The user's own folders, then the system's, then those of a toolkit, of conda and of pip. */
    static LibrarySearch of(Map<String, String> environment) {
        Function<String, Stream<Path>> variable =
                name -> Stream.of(environment.getOrDefault(name, "").split(File.pathSeparator, -1))
                        .filter(folder -> !folder.isBlank())
                        .map(Path::of);
        List<Path> folders = new ArrayList<>(variable.apply(PATH_VARIABLE).toList());
        folders.add(SYSTEM);
        Stream.concat(Stream.of("CUDA_HOME", "CUDA_PATH").flatMap(variable), Stream.of(Path.of("/usr/local/cuda")))
                .forEach(home -> (WINDOWS ? List.of("bin/x64", "bin") : List.of("lib64"))
                        .forEach(inside -> folders.add(home.resolve(inside))));
        for (Path prefix :
                Stream.of("CONDA_PREFIX", "VIRTUAL_ENV").flatMap(variable).toList()) {
            folders.add(prefix.resolve(WINDOWS ? "Library/bin" : "lib"));
            for (Path packages : sitePackages(prefix)) {
                folders.add(packages.resolve(WINDOWS ? "nvidia/cu13/bin/x86_64" : "nvidia/cu13/lib"));
                folders.add(packages.resolve(WINDOWS ? "nvidia/cublas/bin" : "nvidia/cublas/lib"));
            }
        }
        return new LibrarySearch(folders.stream().distinct().toList());
    }

    private static List<Path> sitePackages(Path prefix) {
        if (WINDOWS) {
            return List.of(prefix.resolve("Lib/site-packages"));
        }
        File[] pythons = prefix.resolve("lib").toFile().listFiles((_, name) -> name.startsWith("python3"));
        return Stream.ofNullable(pythons)
                .flatMap(Stream::of)
                .map(python -> python.toPath().resolve("site-packages"))
                .sorted()
                .toList();
    }

    synchronized Optional<NativeLibrary> find(Api api, int driverMajor) {
        for (Path folder : folders) {
            for (String name : api.fileNames(WINDOWS, driverMajor)) {
                String place = folder.equals(SYSTEM)
                        ? name + " on the system's library path"
                        : folder.resolve(name).toString();
                try {
                    NativeLibrary library = new NativeLibrary(api, open(folder, name));
                    tried.add(place + ": loaded");
                    return Optional.of(library);
                } catch (NoSuchElementException lacking) {
                    tried.add(place + ": too old (" + lacking.getMessage() + ")");
                } catch (IllegalArgumentException _) {
                    boolean present = !folder.equals(SYSTEM) && Files.exists(folder.resolve(name));
                    tried.add(place + (present ? ": present, but can't be loaded" : ": not found"));
                }
            }
        }
        return Optional.empty();
    }

    private static SymbolLookup open(Path folder, String name) {
        if (folder.equals(SYSTEM)) {
            return SymbolLookup.libraryLookup(name, Arena.global());
        }
        // cuBLAS needs cuBLASLt, which the loader would not look for in this folder.
        Path companion = folder.resolve(name.replace("cublas", "cublasLt"));
        if (Files.exists(companion)) {
            var _ = SymbolLookup.libraryLookup(companion, Arena.global());
        }
        return SymbolLookup.libraryLookup(folder.resolve(name), Arena.global());
    }

    synchronized List<String> tried() {
        return List.copyOf(tried);
    }
}
