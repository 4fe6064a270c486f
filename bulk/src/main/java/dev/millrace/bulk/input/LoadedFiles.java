package dev.millrace.bulk.input;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that earlier runs have loaded, as the diff records them. The list under {@code loaded} applies as long as
 * {@code last_path} is the one that was written with it. Otherwise the diff is Embulk's or has been edited, and every path
 * up to {@code last_path} counts as loaded.
 */
final class LoadedFiles {
    static final Setting<String> LAST_PATH =
            Setting.text("last_path", "Only paths that sort after this are read. The diff file sets it.");
    static final Setting<String> LOADED = Setting.mapping(
            "loaded",
            "Written by `-c`: the files that have been loaded. It wins over `last_path` until that is edited.");

    private static final int VERSION = 2;

    private final Optional<String> lastPath;
    private final boolean hasList;
    private final Optional<ReferenceHeader> header;
    /** The keys are the paths as they were spelt. */
    private final Map<String, LoadedFile> files = new HashMap<>();
    /** Those paths by their normal form, so that a prefix may be spelt in another way. */
    private final Map<Path, String> spellings = new HashMap<>();

    LoadedFiles(Settings input) {
        lastPath = input.find(LAST_PATH);
        Data loaded = Data.of(input.section(LOADED).node().plain());
        if (input.isSet(LOADED) && (loaded.number("version") < 1 || loaded.number("version") > VERSION)) {
            throw input.invalid(LOADED, "was written by a later release; use that release");
        }
        hasList = lastPath.isPresent() && lastPath.equals(loaded.findText(LAST_PATH.key()));
        header = ReferenceHeader.of(loaded.data("header"));
        if (hasList) {
            loaded.data("files").values().forEach((path, entry) -> {
                files.put(path, input.validate(LOADED, () -> LoadedFile.parse(String.valueOf(entry))));
                spellings.put(normal(path), path);
            });
        }
    }

    Optional<String> lastPath() {
        return lastPath;
    }

    Optional<ReferenceHeader> header() {
        return header;
    }

    boolean contains(String path) {
        return hasList
                ? spellings.containsKey(normal(path))
                : lastPath.filter(last -> plain(path).compareTo(plain(last)) <= 0)
                        .isPresent();
    }

    /** Returns the entry of a file. There is none for a file that counts as loaded only because of {@code last_path}. */
    Optional<LoadedFile> find(String path) {
        return Optional.ofNullable(spellings.get(normal(path))).map(files::get);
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
        return path.startsWith("./") ? path.substring(2) : path;
    }

    /** Returns the input's part of the diff, with these entries in place of the earlier ones. */
    Data diffAfter(Map<String, LoadedFile> updates, Optional<ReferenceHeader> newHeader) {
        Map<String, String> all = new TreeMap<>();
        files.forEach((path, file) -> all.put(path, file.text()));
        updates.forEach((path, file) -> all.put(spellings.getOrDefault(normal(path), path), file.text()));
        Optional<String> last =
                Stream.concat(lastPath.stream(), all.keySet().stream()).max(Comparator.comparing(LoadedFiles::plain));
        if (last.isEmpty()) {
            return Data.NONE;
        }
        Data loaded = Data.NONE
                .with("version", VERSION)
                .with(LAST_PATH.key(), last.get())
                .with("header", newHeader.map(ReferenceHeader::toData).orElse(null))
                .with("files", all);
        return Data.NONE.with(LAST_PATH.key(), last.get()).with(LOADED.key(), loaded);
    }
}
