package dev.millrace.storage.s3;

import dev.millrace.storage.Stores;
import dev.millrace.storage.hadoop.SiteFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The settings of one bucket's client, under Hadoop's keys without {@code fs.s3a.}. */
final class S3Settings {
    private static final String PREFIX = "fs.s3a.";

    /** Hadoop still reads these older keys. */
    private static final Map<String, String> FORMER_KEYS = Map.of(
            "server-side-encryption-algorithm", "encryption.algorithm",
            "server-side-encryption.key", "encryption.key",
            "server-side-encryption-key", "encryption.key",
            "awsAccessKeyId", "access.key",
            "awsSecretAccessKey", "secret.key");

    private static final List<String> SECRETS = List.of(
            "access.key",
            "secret.key",
            "session.token",
            "encryption.key",
            "server-side-encryption.key",
            "proxy.password");

    private final Map<String, String> values = new HashMap<>();

    /** A bucket's own settings win over the general ones, and the given ones over both. */
    S3Settings(String bucket, Map<String, String> given) throws IOException {
        if (Stores.hasSiteFile()) {
            add(SiteFile.under("fs.s3."));
            add(SiteFile.under("fs.s3n."));
            for (String prefix : List.of(PREFIX, PREFIX + "bucket." + bucket + ".")) {
                add(SiteFile.under(prefix));
                add(SiteFile.credentials(prefix, SECRETS));
            }
        }
        add(given);
    }

    private void add(Map<String, String> more) {
        if (more.containsKey("access.key")) {
            values.remove("session.token"); // A token belongs to the key beside it.
        }
        FORMER_KEYS.forEach(
                (former, key) -> Optional.ofNullable(more.get(former)).ifPresent(value -> values.put(key, value)));
        values.putAll(more);
    }

    Optional<String> find(String key) {
        return Optional.ofNullable(values.get(key)).map(String::strip).filter(value -> !value.isEmpty());
    }

    Optional<Boolean> flag(String key) {
        return find(key).map(Boolean::valueOf);
    }

    List<String> secrets() {
        return SECRETS.stream().flatMap(key -> find(key).stream()).toList();
    }
}
