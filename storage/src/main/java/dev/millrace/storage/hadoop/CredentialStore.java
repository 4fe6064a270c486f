package dev.millrace.storage.hadoop;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's credential providers, such as a JCEKS file. */
public final class CredentialStore {
    private CredentialStore() {}

    /**
     * Looks an alias up.
     *
     * @param providers the providers' URIs, with commas between them
     * @param passwordFile the name on the class path of a file with the stores' password
     */
    public static Optional<String> find(String providers, Optional<String> passwordFile, String alias)
            throws IOException {
        Configuration settings = new Configuration();
        settings.set("hadoop.security.credential.provider.path", providers);
        passwordFile.ifPresent(
                name -> settings.set("hadoop.security.credstore.java-keystore-provider.password-file", name));
        return Optional.ofNullable(settings.getPassword(alias)).map(String::new);
    }
}
