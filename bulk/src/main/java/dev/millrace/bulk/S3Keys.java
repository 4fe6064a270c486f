package dev.millrace.bulk;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.storage.StoreOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The keys by which Embulk's s3 input and output name a bucket and connect to it. */
public final class S3Keys {
    private enum AuthMethod {
        BASIC,
        SESSION,
        ENV,
        PROPERTIES,
        PROFILE,
        INSTANCE,
        ANONYMOUS,
        DEFAULT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Setting<String> BUCKET = Setting.of(
                    "bucket", ValueType.TEXT.map(S3Keys::checkBucket), "The bucket's name.")
            .required();
    private static final Setting<AuthMethod> AUTH = Setting.of(
            "auth_method",
            ValueType.oneOf(AuthMethod.class),
            "Where the keys come from. By default from this config, or else from the AWS SDK's chain.");
    private static final Setting<String> PROXY = Setting.mapping(
                    "http_proxy", "A proxy's `host`, `port`, `user` and `password`.")
            .with(Setting.Trait.SECRET);

    /** The keys that are passed on as they are, with their names in {@link StoreOptions#s3}. */
    private static final Map<Setting<String>, String> PLAIN = new LinkedHashMap<>();

    private static final Map<Setting<String>, String> CREDENTIALS = new LinkedHashMap<>();

    static {
        PLAIN.put(Setting.text("endpoint", "The server, as a host or a URL."), "endpoint");
        PLAIN.put(Setting.text("region", "The bucket's region."), "endpoint.region");
        PLAIN.put(
                Setting.text(
                        "path_style_access",
                        "`true` puts the bucket into the path of each request, as many servers need."),
                "path.style.access");
        PLAIN.put(Setting.text("profile_name", "For `auth_method: profile`."), "auth.profile.name");
        PLAIN.put(Setting.text("profile_file", "The file that holds that profile."), "auth.profile.file");
        PLAIN.put(Setting.text("proxy_host", "The same as `host` in `http_proxy`."), "proxy.host");
        PLAIN.put(Setting.text("proxy_port", "The same as `port` in `http_proxy`."), "proxy.port");
        CREDENTIALS.put(Setting.text("access_key_id", "The access key.").with(Setting.Trait.SECRET), "access.key");
        CREDENTIALS.put(Setting.text("secret_access_key", "Its secret.").with(Setting.Trait.SECRET), "secret.key");
        CREDENTIALS.put(
                Setting.text("session_token", "The token of temporary keys.").with(Setting.Trait.SECRET),
                "session.token");
    }

    private S3Keys() {}

    private static String checkBucket(String name) {
        if (!name.matches("[\\w.-]+")) {
            throw new IllegalArgumentException("write only the bucket's name, and the rest under path_prefix");
        }
        return name;
    }

    /** Returns these keys, followed by a component's own. */
    public static List<Setting<?>> and(Setting<?>... own) {
        List<Setting<?>> all = new ArrayList<>(List.of(BUCKET, AUTH));
        all.addAll(CREDENTIALS.keySet());
        all.addAll(PLAIN.keySet());
        all.add(PROXY);
        all.addAll(List.of(own));
        return all;
    }

    /** Returns the URI of a key. */
    public static String uri(Settings options, String key) {
        return "s3://" + options.get(BUCKET) + "/" + key;
    }

    /** Returns the options of the store, with some more of the S3 client's settings. */
    public static StoreOptions storeOptions(Settings options, Map<String, String> more) {
        Map<String, String> s3 = new HashMap<>(more);
        PLAIN.forEach((setting, key) -> options.find(setting).ifPresent(value -> s3.put(key, value)));
        Map<String, String> proxy = options.textMap(PROXY);
        Map.of("host", "host", "port", "port", "user", "username", "password", "password")
                .forEach((given, key) ->
                        Optional.ofNullable(proxy.get(given)).ifPresent(value -> s3.put("proxy." + key, value)));
        switch (options.find(AUTH).orElse(AuthMethod.BASIC)) {
            case BASIC, SESSION ->
                CREDENTIALS.forEach((setting, key) -> options.find(setting).ifPresent(value -> s3.put(key, value)));
            case PROFILE -> s3.put("aws.credentials.provider", "Profile");
            case INSTANCE -> s3.put("aws.credentials.provider", "Instance");
            case ANONYMOUS -> s3.put("aws.credentials.provider", "Anonymous");
            case ENV, PROPERTIES, DEFAULT -> {}
        }
        return StoreOptions.DEFAULT.withS3(s3);
    }
}
