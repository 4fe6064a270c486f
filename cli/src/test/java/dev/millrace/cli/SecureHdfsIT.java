package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A name service of two NameNodes, behind a KDC whose tickets are short. */
class SecureHdfsIT {
    private static final Duration TICKET = Duration.ofSeconds(12);

    @TempDir
    Path home;

    @Test
    void aProxyUsersFlowOutlivesItsFirstTicketAndANameNode() throws Exception {
        Properties realm = MiniKdc.createConf();
        realm.setProperty(MiniKdc.KDC_BIND_ADDRESS, Scratch.LOOPBACK);
        MiniKdc kdc =
                new MiniKdc(realm, Files.createDirectory(home.resolve("kdc")).toFile());
        kdc.start();
        try {
            Path keytab = home.resolve("keytab");
            kdc.createPrincipal(keytab.toFile(), "hdfs/localhost", "flume");
            Path conf = Files.createDirectory(home.resolve("conf"));
            Files.writeString(
                    conf.resolve("krb5.conf"),
                    Files.readString(kdc.getKrb5conf().toPath())
                            .replace("[libdefaults]", "[libdefaults]\n ticket_lifetime = " + TICKET.toSeconds() + "s"));
            try (MiniDFSCluster cluster = startCluster("hdfs/localhost@" + kdc.getRealm(), keytab, conf)) {
                deliver(cluster, keytab, conf);
            }
        } finally {
            kdc.stop();
        }
    }

    private void deliver(MiniDFSCluster cluster, Path keytab, Path conf) throws Exception {
        cluster.getFileSystem(0).setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission("777"));
        Output before = new Output(cluster.getFileSystem(0), "/out");
        Output after = new Output(cluster.getFileSystem(1), "/out");
        Path log = Files.writeString(home.resolve("app.log"), "before\n");
        Conf flow = new Conf()
                .tail(log, "c1")
                .channel("c1", "memory")
                .files(
                        "k1",
                        before,
                        "c1",
                        "hdfs.path=hdfs://logs/out",
                        "hdfs.rollCount=1",
                        "hdfs.kerberosPrincipal=flume",
                        "hdfs.kerberosKeytab=" + keytab,
                        "hdfs.proxyUser=kim");
        try (AgentProcess agent = AgentProcess.start(
                home, flow, "-c", conf.toString(), "-Djava.security.krb5.conf=" + conf.resolve("krb5.conf"))) {
            agent.until(() -> before.names().stream().anyMatch(name -> name.matches("FlumeData\\.\\d+")));
            agent.until(Deadline.in(TICKET)::hasPassed);
            cluster.transitionToStandby(0);
            cluster.transitionToActive(1);
            Ordeal.appendingTo(log).feed(List.of("after"));
            agent.until(() -> after.names().size() == 2);
            agent.stop();
            assertThat(agent.printed()).doesNotContain("ERROR");
        }
        assertThat(after.finishedLines()).containsExactly("before", "after");
        assertThat(after.fileSystem()
                        .getFileStatus(after.path(after.names().get(1)))
                        .getOwner())
                .isEqualTo("kim");
    }

    /** Starts it, and writes the site files of its clients. */
    private MiniDFSCluster startCluster(String principal, Path keytab, Path conf) throws IOException {
        Configuration site = new Configuration(false);
        site.set("hadoop.security.authentication", "kerberos");
        site.set("hadoop.kerberos.min.seconds.before.relogin", "1");
        site.set("dfs.namenode.kerberos.principal", principal);
        site.set("dfs.datanode.kerberos.principal", principal);

        Configuration servers = new HdfsConfiguration();
        site.forEach(key -> servers.set(key.getKey(), key.getValue()));
        List.of("dfs.namenode.keytab.file", "dfs.datanode.keytab.file")
                .forEach(key -> servers.set(key, keytab.toString()));
        List.of("hosts", "users").forEach(key -> servers.set("hadoop.proxyuser.flume." + key, "*"));
        servers.set("dfs.web.authentication.kerberos.principal", principal);
        servers.setBoolean("dfs.block.access.token.enable", true);
        servers.setBoolean("ignore.secure.ports.for.testing", true);
        UserGroupInformation.setConfiguration(servers);
        MiniDFSNNTopology pair = new MiniDFSNNTopology()
                .addNameservice(new MiniDFSNNTopology.NSConf("logs")
                        .addNN(new MiniDFSNNTopology.NNConf("nn0"))
                        .addNN(new MiniDFSNNTopology.NNConf("nn1")));
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                        servers, home.resolve("hdfs").toFile())
                .nnTopology(pair)
                .build();
        cluster.transitionToActive(0);

        site.set("dfs.nameservices", "logs");
        site.set("dfs.ha.namenodes.logs", "nn0,nn1");
        site.set(
                "dfs.client.failover.proxy.provider.logs",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
        for (int i = 0; i < 2; i++) {
            site.set("dfs.namenode.rpc-address.logs.nn" + i, "localhost:" + cluster.getNameNodePort(i));
        }
        for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
            try (OutputStream out = Files.newOutputStream(conf.resolve(name))) {
                site.writeXml(out);
            }
        }
        return cluster;
    }
}
