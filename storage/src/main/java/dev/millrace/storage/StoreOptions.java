package dev.millrace.storage;

import java.time.Duration;
import java.util.Map;

/**
 * The options of a remote store. The local store ignores them.
 *
 * @param callTimeout the time limit of each call, or zero for none
 * @param s3 settings of the S3 client, under Hadoop's keys without {@code fs.s3a.}. They win over those in
 *     {@code core-site.xml}, and may hold secrets.
 */
public record StoreOptions(Duration callTimeout, Login login, Map<String, String> s3) {
    public static final StoreOptions DEFAULT = new StoreOptions(Duration.ofSeconds(30), Login.NONE);

    public StoreOptions(Duration callTimeout, Login login) {
        this(callTimeout, login, Map.of());
    }

    public StoreOptions withS3(Map<String, String> settings) {
        return new StoreOptions(callTimeout, login, Map.copyOf(settings));
    }

    public StoreOptions withTimeout(Duration timeout) {
        return new StoreOptions(timeout, login, s3);
    }

    @Override
    public String toString() {
        return "StoreOptions[" + callTimeout + ", " + login + ", " + s3.keySet() + "]";
    }

    /** The Hadoop user to act as. An empty text is not set. The keytab is a path, so a login holds no secret. */
    public record Login(String principal, String keytab, String proxyUser) {
        public static final Login NONE = new Login("", "", "");
    }
}
