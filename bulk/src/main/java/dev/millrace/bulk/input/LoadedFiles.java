package dev.millrace.bulk.input;

import dev.millrace.api.config.Setting;
import dev.millrace.bulk.Data;
import dev.millrace.records.config.Options;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that earlier runs loaded. Our own list counts while {@code last_path} is the one written with it. Else, as
 * with Embulk's diff or after an edit, every path up to {@code last_path} counts as loaded.
 *
 * @param sizes by path, as it was spelt
 * @param spellings those paths by their normal form, so that a prefix may be spelt in another way
 */
record LoadedFiles(Optional<String> lastPath, Optional<Data> sizes, Map<Path, String> spellings) {
    static final Setting<String> LAST_PATH =
            Setting.text("last_path", "Only paths that sort after this are read. The diff file sets it.");
    static final Setting<String> LOADED = Options.mapping(
            "loaded",
            "Written by `-c`: the files that have been loaded. It wins over `last_path` until that is edited.");

    private static final int VERSION = 1;

    static LoadedFiles of(Options input) {
        Optional<String> lastPath = input.find(LAST_PATH);
        Data loaded = Data.of(input.section(LOADED).node().plain());
        if (input.isSet(LOADED) && loaded.number("version") != VERSION) {
            throw input.invalid(LOADED, "was written by a later release; use that release");
        }
        Optional<Data> sizes = Optional.of(loaded.data("files"))
                .filter(files ->
                        loaded.has(LAST_PATH.key()) && lastPath.equals(Optional.of(loaded.text(LAST_PATH.key()))));
        Map<Path, String> spellings = new HashMap<>();
        sizes.ifPresent(known -> known.values().keySet().forEach(path -> spellings.put(normal(path), path)));
        return new LoadedFiles(lastPath, sizes, spellings);
    }

    boolean contains(String path) {
        return sizes.map(known -> spellings.containsKey(normal(path)))
                .orElseGet(() -> lastPath.filter(last -> plain(path).compareTo(plain(last)) <= 0)
                        .isPresent());
    }

    /** Whether earlier runs found their files inside a folder of this name. */
    boolean cameFrom(String folder) {
        return lastPath.filter(last -> plain(last).startsWith(plain(folder) + "/"))
                .isPresent();
    }

    private static Path normal(String path) {
        return Path.of(path).toAbsolutePath().normalize();
    }

    private static String plain(String path) {
        return path.replaceFirst("^\\./", "");
    }

    boolean hasChanged(FileListing.Found file) {
        String path = spellings.get(normal(file.name()));
        return sizes.filter(known -> path != null && known.number(path) != file.size())
                .isPresent();
    }

    /** The diff once all of these files are loaded. */
    Data after(List<FileListing.Found> present) {
        Map<String, Object> all = new TreeMap<>();
        present.forEach(file -> all.put(spellings.getOrDefault(normal(file.name()), file.name()), file.size()));
        sizes.ifPresent(known -> known.values().keySet().forEach(path -> all.put(path, known.number(path))));
        Optional<String> last =
                Stream.concat(lastPath.stream(), all.keySet().stream()).max(Comparator.comparing(LoadedFiles::plain));
        return last.map(path -> new Data(new TreeMap<>(Map.of(
                        LAST_PATH.key(),
                        path,
                        LOADED.key(),
                        new TreeMap<>(Map.of("version", VERSION, LAST_PATH.key(), path, "files", all))
                                .descendingMap()))))
                .orElse(Data.NONE);
    }
}
