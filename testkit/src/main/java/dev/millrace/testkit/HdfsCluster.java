package dev.millrace.testkit;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** A real NameNode and DataNode in this JVM, on loopback. */
public final class HdfsCluster {
    private static @Nullable HdfsCluster shared;

    private final MiniDFSCluster cluster;

    public HdfsCluster(Path folder, int port) throws IOException {
        this(folder, port, 1);
    }

    /** Files get a replica on each DataNode, up to three. */
    public HdfsCluster(Path folder, int port, int dataNodes) throws IOException {
        Configuration conf = new HdfsConfiguration();
        conf.setInt("dfs.heartbeat.interval", 1); // Lease recovery and truncation each wait for a heartbeat.
        conf.setInt("dfs.namenode.safemode.extension", 0);
        conf.setBoolean("fs.automatic.close", false);
        // Tests act as an ordinary user through hdfs.proxyUser, since the JVM's user is the superuser.
        String proxy =
                "hadoop.proxyuser." + UserGroupInformation.getCurrentUser().getShortUserName();
        conf.set(proxy + ".hosts", Scratch.LOOPBACK);
        conf.set(proxy + ".users", "*");
        cluster = new MiniDFSCluster.Builder(conf, folder.toFile())
                .nameNodePort(port)
                .numDataNodes(dataNodes)
                .build();
        cluster.waitActive();
    }

    /** The cluster that the tests of one JVM share. */
    public static synchronized HdfsCluster shared() {
        if (shared == null) {
            shared = Scratch.forThisJvm(folder -> new HdfsCluster(folder, Scratch.port()));
        }
        return shared;
    }

    public String root() {
        return "hdfs://" + Scratch.LOOPBACK + ":" + cluster.getNameNodePort();
    }

    /** A folder with a name of its own. It does not exist yet. */
    public Output newFolder() throws IOException {
        return folder("/" + Scratch.name());
    }

    public Output folder(String path) throws IOException {
        return new Output(fileSystem(), root() + path);
    }

    public FileSystem fileSystem() throws IOException {
        return cluster.getFileSystem();
    }

    public MiniDFSCluster nodes() {
        return cluster;
    }
}
