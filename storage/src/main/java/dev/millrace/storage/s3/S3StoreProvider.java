package dev.millrace.storage.s3;

import dev.millrace.storage.Location;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import java.io.IOException;
import java.util.List;

/** Offers S3 under each of Hadoop's schemes for it. */
public final class S3StoreProvider implements StoreProvider {
    @Override
    public List<String> schemes() {
        return List.of("s3", "s3a", "s3n");
    }

    @Override
    public Location locate(String authority, String path) {
        if (!authority.matches("[\\w.-]+")) {
            throw new IllegalArgumentException("write only the bucket's name before the path; keys go into"
                    + " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or into core-site.xml");
        }
        return new Location("s3://" + authority, path);
    }

    @Override
    public Class<? extends Store> ability() {
        return ObjectStore.class;
    }

    @Override
    public Store open(String root, StoreOptions options) throws IOException {
        return S3Store.open(root.substring("s3://".length()), options);
    }
}
