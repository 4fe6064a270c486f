package dev.millrace.storage.hadoop;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Offers a scheme that no other provider has, if the class path has a Hadoop file system for it. */
public record OtherFileSystems(String scheme) implements StoreProvider {
    @Override
    public List<String> schemes() {
        return List.of(scheme);
    }

    @Override
    public Location locate(String authority, String path) {
        try {
            FileSystem.getFileSystemClass(scheme, new Configuration());
        } catch (IOException | RuntimeException | LinkageError missing) {
            throw new IllegalArgumentException("write an hdfs://, s3a:// or file:// path, or add the jars of Hadoop's "
                    + scheme + " file system with --classpath");
        }
        // Azure names a container before an at sign. A colon there would begin a password.
        if (!authority.matches("([\\w-]+@)?[\\w.:\\[\\]-]*")) {
            throw new IllegalArgumentException(
                    "write a plain name after " + scheme + "://, and put keys into core-site.xml");
        }
        return new Location(scheme + "://" + authority, path);
    }

    @Override
    public Class<? extends Store> ability() {
        return UploadStore.class;
    }

    @Override
    public Store open(String root, StoreOptions options) throws IOException {
        return OtherStore.open(root, options);
    }
}
