package dev.millrace.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.Threads;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.apache.hadoop.hdfs.server.datanode.metrics.DataNodeMetrics;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.junit.jupiter.api.Test;

class HadoopStoreTest {
    private static final int BLOCK = 128 << 20;

    private final HdfsCluster cluster = HdfsCluster.shared();

    @Test
    void theDataNodeForcesFilledBlocksAndAppendedBytes() throws Exception {
        String path = "/" + Scratch.name();
        try (TruncatingStore store = Stores.open(cluster.root(), StoreOptions.DEFAULT, TruncatingStore.class)) {
            long before = fsyncs();
            try (TruncatableFile file = store.create(path)) {
                byte[] megabyte = new byte[1 << 20];
                while (file.length() <= BLOCK) {
                    file.write(megabyte);
                }
                file.sync();
                assertThat(fsyncs() - before).as("one for each block").isEqualTo(2);
            }
            assertThat(fsyncs() - before).as("after the close").isEqualTo(3);
            store.append(path, new byte[4]);
            assertThat(fsyncs() - before).as("after the append").isEqualTo(4);
            store.delete(path);
        }
    }

    /** The DataNode's FsyncCount. Its field is read directly, since JMX serves values that are seconds old. */
    private long fsyncs() throws ReflectiveOperationException {
        Field count = DataNodeMetrics.class.getDeclaredField("fsyncCount");
        count.setAccessible(true);
        return ((MutableCounterLong)
                        count.get(cluster.nodes().getDataNodes().get(0).getMetrics()))
                .value();
    }

    @Test
    void aProbeFindsTruncateAndChangesNothing() throws IOException {
        String folder = "/" + Scratch.name();
        cluster.fileSystem().mkdirs(cluster.folder(folder).path(""));

        assertThat(Stores.probe(cluster.root(), StoreOptions.DEFAULT, folder, true))
                .isPresent();
        assertThat(cluster.folder(folder).names()).isEmpty();
    }

    /** A relay misspells the call, so the real NameNode answers as one from before Hadoop 2.7 does. */
    @Test
    void aProbeSaysThatTheClusterLacksTruncate() throws IOException {
        try (ServerSocket relay = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Threads.daemon("relay", () -> relay(relay)).start();
            String root = "hdfs://" + Scratch.LOOPBACK + ":" + relay.getLocalPort();

            assertThat(Stores.probe(root, StoreOptions.DEFAULT, "/", false)).isPresent();
            assertThatIOException()
                    .isThrownBy(() -> Stores.probe(root, StoreOptions.DEFAULT, "/", true))
                    .withMessageContainingAll("cannot truncate", "2.7");
        }
    }

    private void relay(ServerSocket relay) {
        try {
            while (true) {
                Socket client = relay.accept();
                Socket server = new Socket(
                        InetAddress.getLoopbackAddress(), cluster.nodes().getNameNodePort());
                Threads.daemon("calls", () -> copyMisspelled(client, server)).start();
                Threads.daemon("answers", () -> copyMisspelled(server, client)).start();
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private static void copyMisspelled(Socket from, Socket to) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                String text = new String(buffer, 0, length, ISO_8859_1);
                to.getOutputStream().write(text.replace("truncate", "trunkate").getBytes(ISO_8859_1));
            }
        } catch (IOException closed) {
            // One side hung up.
        }
    }
}
