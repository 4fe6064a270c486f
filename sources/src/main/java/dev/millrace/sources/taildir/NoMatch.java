package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Explains why a group matches no file. A pattern that is written as for a shell is the usual cause. */
final class NoMatch {
    private NoMatch() {}

    /** Returns a sentence for each group that has no file in the listings of a scan. */
    static List<String> explain(List<FileGroup> groups, Map<Path, Listing> listings) {
        return groups.stream()
                .filter(group -> listings.values().stream()
                        .flatMap(listing -> listing.matching(group).stream())
                        .allMatch(Files::isDirectory))
                .map(group -> "no file matches " + group.folder() + "/" + group.names()
                        + advice(group, requireNonNull(listings.get(group.folder()))))
                .toList();
    }

    private static String advice(FileGroup group, Listing listing) {
        String pattern = group.names().pattern();
        if (group.folder().toString().contains("*")) {
            return ". A folder's name cannot have wildcards; name the folder above it, and set recursive = true";
        }
        if (pattern.isEmpty() || !listing.matching(group).isEmpty()) {
            return ". That is a folder; end the path with a pattern for its files, such as /.*[.]log";
        }
        String asWildcards = pattern.replace(".", "[.]").replace("*", ".*").replace("?", ".");
        if (pattern.matches("[\\w.*?-]+")
                && listing.entries().stream()
                        .map(RotatedNames::name)
                        .anyMatch(Pattern.compile(asWildcards).asMatchPredicate())) {
            return ". The name is a regular expression, and not a shell's pattern; write " + asWildcards;
        }
        return " yet";
    }
}
