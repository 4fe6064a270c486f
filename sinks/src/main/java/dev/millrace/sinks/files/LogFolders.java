package dev.millrace.sinks.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names the folders that hold commit logs, {@code BASE/_millrace/GROUP/CHANNEL}, and the locations that stand for them. */
final class LogFolders {
    private static final int MAX_NAME = 120;
    private static final Pattern SHAPE = Pattern.compile("(?s).*/" + Store.RECORDS + "/[^/]+/[^/]+");

    private LogFolders() {}

    /** The base is the fixed part of a sink's path. The result is empty if the channel has no shared source. */
    static Optional<String> of(String base, RecordScope scope) {
        return scope.group()
                .map(group -> String.join("/", base, Store.RECORDS, safeName(group), safeName(scope.channel())));
    }

    private static String safeName(String text) {
        String name = escape(text).replaceFirst("^\\.", "%2E");
        return name.isEmpty() || name.length() > MAX_NAME
                ? name.substring(0, Math.min(name.length(), MAX_NAME)) + "~"
                        + HexFormat.of().toHexDigits(text.hashCode())
                : name;
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("*", "%2A");
    }

    /** Returns the text by which other agents find a folder. */
    static String location(String root, String folder) {
        return root + escape(folder).replace("%2F", "/");
    }

    /**
     * Returns the folder that one of a {@link Predecessor}'s locations would be in this store. The roots are not compared,
     * since one file system has many spellings. If the location is on another, this store has no log of that agent there.
     */
    static Optional<String> resolve(String location, Store store) {
        try {
            String path = URLDecoder.decode(Location.parse(location).path(), UTF_8);
            return Optional.of(path)
                    .filter(SHAPE.asMatchPredicate())
                    .map(store::absolute)
                    .filter(SHAPE.asMatchPredicate());
        } catch (IllegalArgumentException otherDestination) {
            return Optional.empty();
        }
    }

    /** Says why this agent can neither keep nor trust records in a folder. An outage is an exception instead. */
    static Optional<String> obstacle(FencingStore store, String folder) throws IOException {
        if (!store.mayWriteIn(folder)) {
            return Optional.of("it may not write in " + store.root() + folder);
        }
        return store.belongsToAnotherUser(folder)
                ? Optional.of(store.root() + folder + " belongs to another user")
                : Optional.empty();
    }
}
