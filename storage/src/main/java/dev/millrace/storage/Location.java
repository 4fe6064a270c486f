package dev.millrace.storage;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path as a user writes it. It is not parsed as a {@link URI}, because it may contain blanks and percent signs.
 *
 * @param root {@code file://}, a root such as {@code hdfs://host:8020}, or empty for Hadoop's default file system
 */
public record Location(String root, String path) {
    public static final String LOCAL = "file://";

    private static final Pattern WITH_SCHEME =
            Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*))?(/.*|)", Pattern.DOTALL);

    /** Returns the root for the loader, which takes a bare path as local whatever Hadoop's default is. */
    public String rootOrLocal() {
        return root.isEmpty() ? LOCAL : root;
    }

    /**
     * Splits a URI or a bare path.
     *
     * @throws IllegalArgumentException if it names a file system that cannot be used
     */
    public static Location parse(String text) {
        Matcher uri = WITH_SCHEME.matcher(text);
        if (!uri.matches()) {
            return new Location("", text);
        }
        String scheme = uri.group(1).toLowerCase(Locale.ROOT);
        String authority = Objects.requireNonNullElse(uri.group(2), "");
        String path = uri.group(3).isEmpty() ? "/" : uri.group(3);
        return Stores.provider(scheme).locate(authority, path);
    }

    /** Says why other machines cannot be expected to see this place, if they cannot. */
    public Optional<String> whyNotShared() {
        return root().isEmpty()
                ? Optional.of(
                        "its path is on this machine's disk. Use hdfs:// or s3://, or write file:// if every worker mounts the folder")
                : Optional.empty();
    }
}
