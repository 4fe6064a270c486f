package dev.millrace.storage.hadoop;

import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import java.io.IOException;
import java.util.List;

/** Offers HDFS under the scheme {@code hdfs}. */
public final class HadoopStoreProvider implements StoreProvider {
    @Override
    public List<String> schemes() {
        return List.of("hdfs");
    }

    @Override
    public Location locate(String authority, String path) {
        if (!authority.matches("[\\w.:\\[\\]-]*")) {
            throw new IllegalArgumentException("write a plain HOST:PORT or a name service after hdfs://");
        }
        return new Location("hdfs://" + authority, path);
    }

    @Override
    public Class<? extends Store> ability() {
        return FencingStore.class;
    }

    @Override
    public Store open(String root, StoreOptions options) throws IOException {
        return HadoopStore.open(root, options);
    }
}
