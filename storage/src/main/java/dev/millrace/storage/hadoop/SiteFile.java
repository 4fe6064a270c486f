package dev.millrace.storage.hadoop;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Reads the user's {@code core-site.xml}, without Hadoop's defaults. */
public final class SiteFile {
    private SiteFile() {}

    private static Configuration read() {
        Configuration site = new Configuration(false);
        site.addResource("core-site.xml");
        return site;
    }

    public static String defaultFileSystem() {
        return read().getTrimmed("fs.defaultFS", "file:///");
    }

    /** Returns the settings whose keys begin with a prefix, without that prefix. */
    public static Map<String, String> under(String prefix) {
        return read().getPropsWithPrefix(prefix);
    }

    /** Looks for each of some keys in the credential providers that the file names, such as a JCEKS file. */
    public static Map<String, String> credentials(String prefix, List<String> keys) throws IOException {
        Configuration site = read();
        Map<String, String> found = new HashMap<>();
        String providers = "hadoop.security.credential.provider.path";
        Optional.ofNullable(site.get("fs.s3a.security.credential.provider.path"))
                .ifPresent(own -> site.set(providers, own));
        for (String key : site.get(providers) == null ? List.<String>of() : keys) {
            char[] value = site.getPasswordFromCredentialProviders(prefix + key);
            if (value != null) {
                found.put(key, new String(value));
            }
        }
        return found;
    }
}
