package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.storage.Location;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.testkit.HdfsCluster;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreLockTest {
    @TempDir
    Path folder;

    private Closeable acquire(TruncatingStore store, String owner, Duration patience) throws IOException {
        return new StoreLock(store, folder.toString(), "name", owner).acquire(patience, "taken");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itHasOneHolderAndLeavesNoFile(boolean onHdfs) throws IOException {
        String root = onHdfs ? HdfsCluster.shared().root() : Location.LOCAL;
        try (TruncatingStore first = Stores.open(root, StoreOptions.DEFAULT, TruncatingStore.class);
                TruncatingStore second = Stores.open(root, StoreOptions.DEFAULT, TruncatingStore.class)) {
            try (Closeable held = acquire(first, "a", Duration.ZERO)) {
                assertThatThrownBy(() -> acquire(second, "b", Duration.ZERO)).hasMessageStartingWith("taken");
            }
            acquire(second, "b", Duration.ZERO).close();
            assertThat(second.list(folder.toString())).isEmpty();
        }
    }

    @Test
    void onHdfsItEndsWithTheLeaseOfAHolderThatDied() throws IOException {
        HdfsCluster hdfs = HdfsCluster.shared();
        try (TruncatingStore dying = Stores.open(hdfs.root(), StoreOptions.DEFAULT, TruncatingStore.class)) {
            acquire(dying, "a", Duration.ZERO);
        }
        hdfs.nodes().setLeasePeriod(100, Duration.ofHours(1).toMillis());
        try (TruncatingStore next = Stores.open(hdfs.root(), StoreOptions.DEFAULT, TruncatingStore.class)) {
            acquire(next, "b", Duration.ofSeconds(30)).close();
            assertThat(next.list(folder.toString())).isEmpty();
        } finally {
            hdfs.nodes()
                    .setLeasePeriod(
                            Duration.ofMinutes(1).toMillis(),
                            Duration.ofHours(1).toMillis());
        }
    }
}
