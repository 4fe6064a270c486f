package dev.millrace.iceberg.catalog;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Translates Iceberg's properties for S3 into the settings of Millrace's own store. */
final class FileIoOptions {
    private static final Map<String, String> KEYS = Map.ofEntries(
            Map.entry("s3.endpoint", "endpoint"),
            Map.entry("s3.path-style-access", "path.style.access"),
            Map.entry("s3.access-key-id", "access.key"),
            Map.entry("s3.secret-access-key", "secret.key"),
            Map.entry("s3.session-token", "session.token"),
            Map.entry("s3.sse.key", "encryption.key"),
            Map.entry("s3.acl", "acl.default"),
            Map.entry("s3.write.storage-class", "create.storage.class"),
            Map.entry("client.region", "endpoint.region"),
            Map.entry("client.assume-role.arn", "assumed.role.arn"),
            Map.entry("client.assume-role.external-id", "assumed.role.external.id"),
            Map.entry("client.assume-role.session-name", "assumed.role.session.name"));

    private static final Map<String, String> ENCRYPTIONS =
            Map.of("s3", "AES256", "kms", "SSE-KMS", "dsse-kms", "DSSE-KMS", "custom", "SSE-C");

    private FileIoOptions() {}

    /**
     * Returns the value for {@link StoreOptions#s3}.
     *
     * @throws IllegalArgumentException for an encryption that Iceberg does not have
     */
    static Map<String, String> s3(Map<String, String> properties) {
        Map<String, String> settings = new HashMap<>();
        KEYS.forEach((theirs, ours) ->
                Optional.ofNullable(properties.get(theirs)).ifPresent(value -> settings.put(ours, value)));
        String type = properties.getOrDefault("s3.sse.type", "none").toLowerCase(Locale.ROOT);
        String algorithm = ENCRYPTIONS.get(type);
        if (algorithm != null) {
            settings.put("encryption.algorithm", algorithm);
        } else if (!type.equals("none")) {
            throw new IllegalArgumentException("s3.sse.type is none, s3, kms, dsse-kms or custom");
        }
        return settings;
    }
}
