package dev.millrace.records.files;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** A pattern of paths. A pattern that matches a folder matches all that lies in it. */
public final class Glob {
    private static final String ANY_FOLDERS = "**";

    /** One for each part between slashes. It is empty for {@code **}. */
    private final List<Optional<PathMatcher>> parts;

    /**
     * Compiles a pattern that matches from the start of a path.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public Glob(String pattern) {
        try {
            parts = names(pattern).stream()
                    .map(part -> part.equals(ANY_FOLDERS)
                            ? Optional.<PathMatcher>empty()
                            : Optional.of(FileSystems.getDefault().getPathMatcher("glob:" + part)))
                    .toList();
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "write a glob such as *.csv, with no slash inside braces or brackets (" + e.getDescription() + ")",
                    e);
        }
    }

    /** Reads a list of patterns, each of which may match at any depth. The result tests whether one of them does. */
    public static Predicate<String> anyOf(Settings options, Setting<String> list) {
        return anyOf(options, list, "");
    }

    /** Works like {@link #anyOf(Settings, Setting)} for the paths inside a folder, with which a pattern may begin too. */
    public static Predicate<String> anyOf(Settings options, Setting<String> list, String folder) {
        List<Glob> globs = options.texts(list).stream()
                .map(text -> !folder.isEmpty() && text.startsWith(folder)
                        ? text.substring(folder.length())
                        : ANY_FOLDERS + "/" + text)
                .map(text -> options.validate(list, () -> new Glob(text)))
                .toList();
        return path -> globs.stream().anyMatch(glob -> glob.matches(path));
    }

    /** Returns the pattern that matches just this text. */
    public static String quote(String text) {
        return text.replaceAll("[*?\\[{\\\\]", "\\\\$0");
    }

    public boolean matches(String path) {
        return match(0, names(path), 0, false);
    }

    /** Whether a path inside this folder could match. */
    public boolean mayMatchIn(String folder) {
        return match(0, names(folder), 0, true);
    }

    private boolean match(int part, List<String> names, int name, boolean mayGoOn) {
        if (part == parts.size() || name == names.size()) {
            return part == parts.size() || mayGoOn;
        }
        Optional<PathMatcher> matcher = parts.get(part);
        return matcher.isPresent()
                ? matcher.get().matches(Path.of(names.get(name))) && match(part + 1, names, name + 1, mayGoOn)
                : match(part + 1, names, name, mayGoOn) || match(part, names, name + 1, mayGoOn);
    }

    private static List<String> names(String path) {
        return Stream.of(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
    }
}
