package dev.millrace.bench;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.SafeModeAction;

/** Where the agents of a chaos run write. */
sealed interface Destination {
    /** Returns a sink's type and path, and when it commits. */
    List<String> sink(String output, boolean isText, Path records);

    /** Whether it has outputs of text, beside those of rows. */
    default boolean takesText() {
        return true;
    }

    /** Returns what a Millrace process needs to reach it. */
    default List<String> javaOptions() {
        return List.of();
    }

    /** Makes it refuse changes, or take them again. */
    void setDown(boolean down) throws IOException;

    /** Lists the files and uploads that have been begun, and neither finished nor removed. */
    List<String> unfinished() throws IOException;

    /** Returns an output's events as files. */
    Output read(String output) throws IOException, InterruptedException;

    /** Returns the length of each file of commit records. */
    List<Long> recordLengths() throws IOException;

    static Destination named(String name, Path scratch) throws IOException {
        return switch (name) {
            case "s3" -> new S3(S3Server.shared(), scratch);
            case "iceberg" -> new Iceberg(S3Server.shared(), scratch);
            default -> new Hdfs(HdfsCluster.shared());
        };
    }

    private static List<String> files(String folder, boolean isText, Path records, int textInterval) {
        return List.of(
                "type = hdfs",
                "hdfs.path = " + folder,
                "hdfs.fileType = " + (isText ? "DataStream" : "Parquet"),
                isText ? "serializer = text" : "records = " + records,
                "hdfs.rollInterval = " + (isText ? textInterval : 2),
                "hdfs.rollSize = 0",
                "hdfs.rollCount = 0");
    }

    private static List<String> uploads(S3Server server) {
        return server.uploads("chaos/").stream().map(upload -> upload.key()).toList();
    }

    /** Files on HDFS, whose outage is the NameNode's safe mode. */
    record Hdfs(HdfsCluster cluster) implements Destination {
        @Override
        public List<String> sink(String output, boolean isText, Path records) {
            return files(cluster.root() + "/chaos/" + output, isText, records, 5);
        }

        @Override
        public void setDown(boolean down) throws IOException {
            cluster.nodes().getFileSystem().setSafeMode(down ? SafeModeAction.ENTER : SafeModeAction.LEAVE);
        }

        @Override
        public List<String> unfinished() throws IOException {
            return cluster.folder("/chaos").unfinishedNames();
        }

        @Override
        public Output read(String output) throws IOException {
            return cluster.folder("/chaos/" + output);
        }

        @Override
        public List<Long> recordLengths() throws IOException {
            return cluster.folder("/chaos").recordLengths();
        }
    }

    /** Objects on S3, whose outage ends every connection. */
    record S3(S3Server server, Path scratch) implements Destination {
        @Override
        public List<String> sink(String output, boolean isText, Path records) {
            return files("s3a://" + S3Server.BUCKET + "/chaos/" + output, isText, records, 1);
        }

        @Override
        public List<String> javaOptions() {
            return server.javaOptions();
        }

        @Override
        public void setDown(boolean down) throws IOException {
            server.link().setDown(down);
        }

        @Override
        public List<String> unfinished() {
            return uploads(server);
        }

        @Override
        public Output read(String output) throws IOException {
            return server.download("chaos/" + output + "/", scratch);
        }

        @Override
        public List<Long> recordLengths() {
            return server.keys("chaos/").stream()
                    .filter(key -> key.contains("/_millrace/"))
                    .map(key -> (long) server.bytes(key).length)
                    .toList();
        }
    }

    /** Tables on S3 in a catalog on SQLite. The agents compact them all the time. */
    record Iceberg(S3Server server, Path scratch) implements Destination {
        private Map<String, String> catalog() {
            return Map.of(
                    "type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + scratch.resolve("catalog.db"),
                    "warehouse",
                    "s3://" + S3Server.BUCKET + "/chaos");
        }

        private static String table(String output) {
            return "chaos." + output.replace('-', '_');
        }

        @Override
        public List<String> sink(String output, boolean isText, Path records) {
            return Stream.concat(
                            Stream.of(
                                    "type = iceberg",
                                    "table = " + table(output),
                                    "records = " + records,
                                    "commitInterval = 2",
                                    "compactAfter = 10"),
                            catalog().entrySet().stream()
                                    .map(property -> "catalog." + property.getKey() + " = " + property.getValue()))
                    .toList();
        }

        @Override
        public boolean takesText() {
            return false;
        }

        @Override
        public List<String> javaOptions() {
            return server.javaOptions();
        }

        @Override
        public void setDown(boolean down) throws IOException {
            server.link().setDown(down);
        }

        @Override
        public List<String> unfinished() {
            return uploads(server);
        }

        /** The loader exports the table, through Iceberg's own reader. */
        @Override
        public Output read(String output) throws IOException, InterruptedException {
            Path home = Files.createTempDirectory(scratch, output);
            String properties = catalog().entrySet().stream()
                    .map(property -> property.getKey() + ": '" + property.getValue() + "'")
                    .collect(Collectors.joining(", "));
            Files.writeString(
                    home.resolve("load.yml"),
                    "in: {type: iceberg, table: " + table(output) + ", catalog: {" + properties + "}}\n"
                            + "out: {type: file, path_prefix: out/, file_ext: jsonl, formatter: {type: jsonl}}\n");
            try (Run export = new Run(Tool.MILLRACE, home, Components.with(javaOptions(), "run", "load.yml"))) {
                export.untilEnd();
            }
            return Output.local(home.resolve("out"));
        }

        @Override
        public List<Long> recordLengths() {
            return List.of();
        }
    }
}
