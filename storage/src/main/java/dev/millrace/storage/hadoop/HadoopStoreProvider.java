package dev.millrace.storage.hadoop;

import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import java.io.IOException;

/** Offers HDFS under the scheme {@code hdfs}. */
public final class HadoopStoreProvider implements StoreProvider {
    @Override
    public String scheme() {
        return "hdfs";
    }

    @Override
    public String root(String authority) {
        if (!authority.matches("[\\w.:\\[\\]-]*")) {
            throw new IllegalArgumentException("write a plain HOST:PORT or a name service after hdfs://");
        }
        return "hdfs://" + authority;
    }

    @Override
    public boolean canFence() {
        return true;
    }

    @Override
    public Store open(String root, StoreOptions options) throws IOException {
        return HadoopStore.open(root, options);
    }
}
