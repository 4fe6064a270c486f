package dev.millrace.storage;

import java.time.Duration;

/**
 * The options of a remote store. The local store ignores them.
 *
 * @param callTimeout the time limit of each call, or zero for none
 */
public record StoreOptions(Duration callTimeout, Login login) {
    public static final StoreOptions DEFAULT = new StoreOptions(Duration.ofSeconds(30), Login.NONE);

    /** The Hadoop user to act as. An empty text is not set. The keytab is a path, so a login holds no secret. */
    public record Login(String principal, String keytab, String proxyUser) {
        public static final Login NONE = new Login("", "", "");
    }
}
