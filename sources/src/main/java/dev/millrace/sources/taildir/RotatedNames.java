package dev.millrace.sources.taildir;

import dev.millrace.storage.codec.Codec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that rotation gives to a log: a number or a date at the end ({@code app.log.1}) or before the extension
 * ({@code app-2026-01-01.1.log}), perhaps {@code .bak} or {@code .old}, and perhaps the suffix of an archive.
 */
final class RotatedNames {
    /** Breaks ties between files of the same age: a higher number is older, and a later date is newer. */
    static final Comparator<Path> OLDEST_FIRST =
            Comparator.comparingInt((Path file) -> -number(file)).thenComparing(Comparator.naturalOrder());

    private static final Pattern MARK = Pattern.compile("[._-](\\d[\\d._:T-]*Z?|old)");
    private static final Pattern INSTANCE = Pattern.compile("[_-](?!(19|20)\\d\\d[._-]\\d\\d)\\d{1,5}(\\D.*)?");
    private static final Pattern EXTENSION = Pattern.compile("\\.\\p{Alpha}\\p{Alnum}*");
    private static final Pattern BACKUP = Pattern.compile("\\.(bak|old)$");
    private static final Pattern NUMBER = Pattern.compile("\\.(\\d{1,3})(\\.\\p{Alpha}\\p{Alnum}*)*$");
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    private RotatedNames() {}

    /**
     * A log that a file may be a generation of.
     *
     * @param certain false for a name such as {@code app-2.log}, which could as well be the log of a second instance
     */
    record Base(String name, boolean certain) {}

    static List<Base> bases(Path file) {
        String full = name(file);
        String name = Codec.withoutExtension(full);
        List<Base> bases = new ArrayList<>();
        addBases(name, "", bases);
        int dot = name.lastIndexOf('.');
        if (dot > 0 && EXTENSION.matcher(name.substring(dot)).matches()) {
            addBases(name.substring(0, dot), name.substring(dot), bases);
        }
        Matcher backup = BACKUP.matcher(name);
        if (backup.find()) {
            addBases(name.substring(0, backup.start()), "", bases);
        }
        if (!name.equals(full)) {
            bases.add(new Base(name, true));
        }
        return bases;
    }

    private static void addBases(String stem, String extension, List<Base> bases) {
        for (int i = 1; i < stem.length(); i++) {
            if ("._-".indexOf(stem.charAt(i)) >= 0
                    && MARK.matcher(stem).region(i, stem.length()).matches()) {
                boolean certain = !INSTANCE.matcher(stem.substring(i)).matches();
                bases.add(new Base(stem.substring(0, i) + extension, certain));
            }
        }
    }

    /** A file's own name, and the names of the logs that it is certainly a generation of. */
    static Set<String> family(Path file) {
        Set<String> names = new LinkedHashSet<>(List.of(name(file)));
        bases(file).stream().filter(Base::certain).forEach(base -> names.add(base.name()));
        return names;
    }

    /** Returns the names of {@link #family} as paths beside the file. */
    static List<Path> familyPaths(Path file) {
        return family(file).stream().map(file::resolveSibling).toList();
    }

    static boolean isArchive(Path file) {
        return Codec.ofFileName(file.toString()).isPresent();
    }

    /** Returns 0 for the name of a live log, 1 for a rotated name, and 2 for the name of an archive. */
    static int rank(Path file) {
        return isArchive(file) ? 2 : Math.min(1, bases(file).size());
    }

    /** Returns a name with its numbers masked, which is the same for all generations of one rotation scheme. */
    static String scheme(Path file) {
        return DIGITS.matcher(Codec.withoutExtension(name(file))).replaceAll("#");
    }

    static String name(Path file) {
        return file.getFileName().toString();
    }

    private static int number(Path file) {
        Matcher number = NUMBER.matcher(name(file));
        return number.find() ? Integer.parseInt(number.group(1)) : 0;
    }
}
