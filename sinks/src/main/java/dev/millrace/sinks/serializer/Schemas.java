package dev.millrace.sinks.serializer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Cursor;
import dev.millrace.api.Deadline;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Fetches, parses and caches Avro schemas. A URL in an event's header can reach only the hosts that the config allows.
 */
final class Schemas {
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_REMEMBERED = 256;
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final Duration MISSING = Duration.ofSeconds(1);

    /** A schema that was missing is looked for again after a while. */
    private record Fetched(Optional<String> text, Deadline again) {}

    private final Optional<String> defaultUrl;
    private final Optional<String> allowedPrefix;
    private final Map<String, Fetched> fetched = new HashMap<>();
    private final Map<String, Schema> parsed = new HashMap<>();

    Schemas(Optional<String> defaultUrl, Optional<String> allowedPrefix) {
        this.defaultUrl = defaultUrl;
        this.allowedPrefix = allowedPrefix;
    }

    Schema parse(String text) {
        if (parsed.size() > MAX_REMEMBERED) {
            parsed.clear();
        }
        try {
            return parsed.computeIfAbsent(text, new Schema.Parser()::parse);
        } catch (RuntimeException e) {
            throw new Cursor.Rejected("its Avro schema is not valid");
        }
    }

    /** The text at the URL from an event's header, or at the default one. */
    String fetch(@Nullable String header) throws IOException {
        String url = header != null
                ? header
                : defaultUrl.orElseThrow(() -> new Cursor.Rejected("it has no Avro schema, and schemaURL is not set"));
        Fetched known = fetched.get(url);
        if (known == null || (known.text().isEmpty() && known.again().hasPassed())) {

            if (fetched.size() > MAX_REMEMBERED) {
                fetched.clear();
            }
            known = new Fetched(load(url), Deadline.in(MISSING));
            fetched.put(url, known);
        }
        return known.text().orElseThrow(() -> new Cursor.Rejected("there is no Avro schema at its URL"));
    }

    /** Returns the text at a URL, or nothing if an event named a schema that is missing. */
    private Optional<String> load(String url) throws IOException {
        boolean configured = defaultUrl.filter(url::equals).isPresent();
        boolean allowed = allowedPrefix.filter(prefix -> isBelow(url, prefix)).isPresent();
        try {
            return Optional.of(new String(read(url, configured || allowed), UTF_8));
        } catch (FileNotFoundException | FileSystemException | IllegalArgumentException e) {
            if (configured) {
                throw new IOException("there is no readable schema at schemaURL");
            }
            return Optional.empty();
        }
    }

    /** A prefix that ends in a host name must not also cover longer host names. */
    private static boolean isBelow(String url, String prefix) {
        return url.startsWith(prefix.matches("\\w+://[^/]*") ? prefix + "/" : prefix) && !url.contains("..");
    }

    private static byte[] read(String url, boolean mayBeRemote) throws IOException {
        if (url.matches("(?i)https?:.*")) {
            requireAllowed(mayBeRemote);
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(url).toURL().openConnection();
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            int status = connection.getResponseCode();
            if (status != HttpURLConnection.HTTP_OK) {
                String message = "the server of an Avro schema answered with status " + status;
                throw status < HttpURLConnection.HTTP_INTERNAL_ERROR
                        ? new FileNotFoundException(message)
                        : new IOException(message);
            }
            try (InputStream in = connection.getInputStream()) {
                return in.readNBytes(MAX_BYTES);
            }
        }
        Location location = Location.parse(url);
        requireAllowed(mayBeRemote
                || List.of("", Location.LOCAL, "hdfs://", Stores.defaultRoot()).contains(location.root()));
        try (Store store = Stores.open(location.root(), StoreOptions.DEFAULT)) {
            return store.read(store.absolute(location.path()), MAX_BYTES);
        }
    }

    private static void requireAllowed(boolean allowed) {
        if (!allowed) {
            throw new Cursor.Rejected("its schema URL is on another host; allow that with schemaURLPrefix");
        }
    }
}
