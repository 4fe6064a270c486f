package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Real agents and loads write to S3 and Iceberg, and others do not pay for them. */
class LakeIT extends Commands {
    @Test
    void theSampleConfigIsCheckedPreviewedKilledAndAudited() throws Exception {
        S3Server s3 = S3Server.shared();
        String topic = KafkaBroker.shared().newTopic(2);
        List<String> orders = Files.readAllLines(Path.of("../conf/sample/orders.jsonl"));
        KafkaBroker.shared().send(topic, 2, orders);
        Files.copy(Path.of("../conf/orders.yml"), home.resolve("orders.yml"));
        put(
                "agent.conf",
                Files.readString(Path.of("../conf/kafka-to-iceberg.conf"))
                        + """
            agent1.sources.topic.kafka.bootstrap.servers = %s
            agent1.sources.topic.kafka.topics = %s
            agent1.sources.topic.kafka.consumer.group.id = %<s
            agent1.sinks.table.commitInterval = 1
            agent1.sinks.table.catalog.type = jdbc
            agent1.sinks.table.catalog.uri = jdbc:sqlite:catalog.db
            agent1.sinks.table.catalog.warehouse = s3://lake/%<s
            agent1.sinks = table lines
            agent1.channels = buffer copy
            agent1.sources.topic.channels = buffer copy
            agent1.channels.copy.type = memory
            agent1.sinks.lines.type = hdfs
            agent1.sinks.lines.channel = copy
            agent1.sinks.lines.hdfs.path = s3a://lake/%<s-lines
            agent1.sinks.lines.hdfs.fileType = DataStream
            agent1.sinks.lines.hdfs.rollInterval = 1
            """.formatted(KafkaBroker.shared().address(), topic));
        String withS3 = " -f agent.conf " + String.join(" ", s3.javaOptions());
        assertThat(succeed("check --connect" + withS3))
                .contains(
                        "will create the catalog",
                        "can write in s3://lake/",
                        "to table: exactly once after a lost machine",
                        "to lines: exactly once after a lost machine");
        assertThat(succeed("preview" + withS3))
                .contains("table shop.orders time_day=2024-03-06/", "s3://lake/" + topic + "-lines/FlumeData.");
        for (int life = 1; life <= 2; life++) {
            int sent = life * orders.size();
            try (AgentProcess agent = AgentProcess.millrace(home, ("agent" + withS3).split(" ", -1))) {
                agent.until(() -> KafkaBroker.shared().committed(topic) == sent);
                if (life == 1) {
                    KafkaBroker.shared().send(topic, 2, orders);
                } else {
                    agent.stop();
                }
                assertThat(agent.printed()).doesNotContain(S3Server.SECRET, "ERROR");
            }
        }
        assertThat(succeed("audit" + withS3)).contains(" written, 0 filtered");
        assertThat(s3.download(topic + "-lines/", home).finishedLines()).hasSize(2 * orders.size());
        put(
                "export.yml",
                "in: {type: iceberg, table: shop.orders, catalog: {type: jdbc, uri: 'jdbc:sqlite:catalog.db', warehouse: 's3://lake/x'}}\n"
                        + "out: {type: file, path_prefix: out/, file_ext: jsonl, formatter: {type: jsonl}}");
        succeed("run export.yml " + String.join(" ", s3.javaOptions()));
        assertThat(Output.local(home.resolve("out")).finishedLines()).hasSize(2 * orders.size());
    }

    @Test
    void guessReadsS3AndFindsExactTypesForATable() throws Exception {
        S3Server s3 = S3Server.shared();
        String name = Scratch.name();
        s3.put(name + "/orders.csv", "id,price,day\n1,1.50,2024-03-05\n2,12.25,2024-03-16\n");
        put(
                "seed.yml",
                "in: {type: s3, bucket: lake, path_prefix: " + name
                        + "/}\nout: {type: iceberg, table: shop.orders, catalog: {warehouse: tables}}");
        String options = " " + String.join(" ", s3.javaOptions());
        succeed("guess seed.yml -o config.yml" + options);
        assertThat(home.resolve("config.yml")).content().contains("type: decimal", "type: date");
        assertThat(succeed("run config.yml" + options)).contains("2 written");
    }

    @Test
    void aMountTableLeadsToHdfsAndTheSiteFileGivesTheKeysOfS3() throws Exception {
        S3Server s3 = S3Server.shared();
        String name = Scratch.name();
        Map<String, String> site = Map.of(
                "fs.defaultFS",
                "viewfs://all",
                "fs.viewfs.mounttable.all.link./data",
                HdfsCluster.shared().root() + "/" + name,
                "fs.s3a.endpoint",
                s3.endpoint(),
                "fs.s3a.endpoint.region",
                "us-east-1",
                "fs.s3a.access.key",
                S3Server.KEY,
                "fs.s3a.secret.key",
                "wrong",
                "fs.s3a.bucket.lake.secret.key",
                S3Server.SECRET);
        put(
                "conf/core-site.xml",
                site.entrySet().stream()
                        .map(entry -> "<property><name>" + entry.getKey() + "</name><value>" + entry.getValue()
                                + "</value></property>")
                        .collect(Collectors.joining("", "<configuration>", "</configuration>")));
        new Conf()
                .tail(Files.writeString(home.resolve("app.log"), "x\n"), "c1 c2")
                .channel("c1", "memory")
                .channel("c2", "memory")
                .sink("k1", "hdfs", "c1", "hdfs.path=/data/%Y")
                .sink("k2", "hdfs", "c2", "hdfs.path=s3n://lake/" + name)
                .writeIn(home);
        assertThat(succeed("check --connect -f agent.conf --conf conf -Daws.disableEc2Metadata=true"))
                .contains("can write in " + HdfsCluster.shared().root(), "can write in s3://lake/" + name);
    }

    @Test
    void otherConfigsLoadNeitherLibrary() throws Exception {
        put(
                "config.yml",
                "in: {type: file, path_prefix: in, parser: {type: csv, columns: [{name: a, type: long}]}}\n"
                        + "out: {type: file, path_prefix: out/, file_ext: parquet, formatter: {type: parquet}}");
        put("in.csv", "1\n");
        succeed("run config.yml -Xlog:class+load:file=load.log");
        Conf conf = new Conf()
                .tail(home.resolve("in.csv"), "c1")
                .channel("c1", "memory")
                .files("k1", Output.local(home.resolve("lines")), "c1");
        try (AgentProcess agent = AgentProcess.start(home, conf, "-Xlog:class+load:file=agent.log")) {
            agent.untilPrinted("writes its files");
            agent.stop();
        }
        for (String log : List.of("load.log", "agent.log")) {
            assertThat(Files.readAllLines(home.resolve(log))).anyMatch(line -> line.contains("IcebergPlugin"));
            assertThat(Files.readAllLines(home.resolve(log)).stream()
                            .filter(line -> line.matches(".* (org.apache.iceberg|software.amazon|org.sqlite).*")))
                    .isEmpty();
        }
    }
}
