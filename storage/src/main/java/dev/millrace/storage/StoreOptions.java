package dev.millrace.storage;

import java.time.Duration;

/**
 * How to talk to HDFS. An empty text is not set.
 *
 * @param callTimeout zero waits for ever
 */
public record StoreOptions(Duration callTimeout, Login login) {
    public static final StoreOptions DEFAULT = new StoreOptions(Duration.ofSeconds(30), Login.NONE);

    /** Whom to act as. It holds no secret, only the path of one. */
    public record Login(String principal, String keytab, String proxyUser) {
        public static final Login NONE = new Login("", "", "");
    }
}
