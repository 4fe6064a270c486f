package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.SinkMember;
import dev.millrace.testkit.TakeoverContract;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3SinkTest extends TakeoverContract {
    private final S3Server s3 = S3Server.shared();
    private final String name = Scratch.name();
    private String[] settings = {};

    @TempDir
    Path folder;

    @Override
    protected Sink newSink() {
        return sink("s3a://lake/" + name + "/", settings);
    }

    private static Sink sink(String path, String... more) {
        return Components.create(
                Sink.class,
                "hdfs",
                Components.with(
                        List.of(
                                "hdfs.path=" + path,
                                "hdfs.fileType=DataStream",
                                "hdfs.rollCount=0",
                                "hdfs.rollSize=0",
                                "hdfs.timeZone=UTC"),
                        more));
    }

    private Output output() throws IOException {
        return s3.download(name + "/", folder);
    }

    @Override
    protected List<String> delivered() throws IOException {
        return output().texts().stream().flatMap(String::lines).toList();
    }

    @Override
    protected List<String> leftovers() {
        return s3.uploads(name + "/").stream().map(Object::toString).toList();
    }

    @Test
    void withoutAGroupTheChannelDecides() throws Exception {
        SinkHarness context = new SinkHarness();
        try (SinkWriter writer = newSink().open(context)) {
            writer.write(Events.of(Events.numbers(0, 10)));
            context.record(writer.prepare());
        }
        assertThat(delivered()).isEmpty();
        try (SinkWriter writer = newSink().open(context)) {
            writer.write(Events.of("never committed"));
            writer.prepare();
        }
        assertThat(leftovers()).hasSize(1);
        context.deliver(newSink(), Events.of(Events.numbers(10, 20)));
        assertHolds(20);
        assertThat(s3.keys(name + "/")).allMatch(key -> key.matches(name + "/FlumeData\\.\\d{13}-[0-9a-f]{24}"));
    }

    @Test
    void aCommitWhoseAnswerIsLostIsMadeOnce() throws Exception {
        SinkMember member = member().open();
        member.write(10);
        s3.link().loseAnswerTo("If-Match");
        member.commit();
        assertThat(s3.link().hasStruck()).isTrue();
        member.deliver(5).stop();
        assertHolds(15);
    }

    @Test
    void aCommittedUploadThatWasAbortedIsCountedAsLost() throws Exception {
        SinkMember member = member().open();
        member.write(10);
        member.prepare();
        member.commitAtDestination();
        s3.uploads(name + "/")
                .forEach(upload -> s3.client()
                        .abortMultipartUpload(request -> request.bucket(S3Server.BUCKET)
                                .key(upload.key())
                                .uploadId(upload.uploadId())));
        assertThat(member.open().open().lostFiles()).isEqualTo(1);
    }

    @Test
    void filesRollByCountExactlyAndBySizeWithoutATinyRest() throws Exception {
        settings = new String[] {"hdfs.rollCount=10", "hdfs.fileType=CompressedStream", "hdfs.codeC=gzip"};
        new SinkHarness().deliver(newSink(), Events.of(Events.numbers(0, 25)));
        assertThat(output().texts()).extracting(text -> text.lines().count()).containsExactly(10L, 10L, 5L);
        settings = new String[] {"hdfs.rollSize=1000", "hdfs.filePrefix=sized"};
        new SinkHarness().deliver(newSink(), Events.of(Events.numbers(100, 440)));
        assertThat(s3.keys(name + "/sized")).hasSize(1);
    }

    @Test
    void anHeirWritesTheMarkersOfALostMember() throws Exception {
        settings = new String[] {"hdfs.path=s3a://lake/" + name + "/%Y", "hdfs.successDelay=0"};
        SinkMember lost = member().open();
        lost.write(Events.of("0").withHeader("timestamp", HeaderValues.of("0")));
        lost.commit();
        lost.close();
        SinkMember heir = member().open().takeOver(false, lost);
        heir.write(Events.of("1", "2").withHeader("timestamp", HeaderValues.of("" + Events.TIME)));
        heir.commit();
        assertThat(output().names()).contains("1970/_SUCCESS").doesNotContain("2024/_SUCCESS");
    }

    @Test
    void aSinkThatMovesBetweenStoresStrandsNothing() throws Exception {
        SinkHarness context = new SinkHarness();
        Output local = Output.local(folder.resolve("local"));
        for (Sink sink : List.of(sink(local.uri()), newSink(), sink(local.uri()))) {
            try (SinkWriter writer = sink.open(context)) {
                writer.write(Events.of("x"));
                context.record(writer.prepare());
            }
        }
        context.deliver(newSink());
        assertThat(delivered()).containsExactly("x");
        assertThat(local.finishedLines()).containsExactly("x", "x");
    }

    @Test
    void anotherHadoopFileSystemGetsWholeFilesAndNoRecords() throws Exception {
        HdfsCluster hdfs = HdfsCluster.shared();
        Sink sink = sink("webhdfs://" + Scratch.LOOPBACK + ":"
                + hdfs.nodes().getNameNode().getHttpAddress().getPort() + "/" + name);
        SinkHarness context = new SinkHarness();
        assertThat(sink.probe()).isPresent();
        try (SinkWriter writer = sink.open(context)) {
            writer.write(Events.of("0"));
            context.record(writer.prepare());
            writer.write(Events.of("never committed"));
            writer.prepare();
        }
        context.deliver(sink, Events.of("1"));
        assertThat(hdfs.folder("/" + name).finishedLines()).containsExactlyInAnyOrder("0", "1");
        assertThat(hdfs.folder("/" + name).recordLengths()).isEmpty();
        assertThat(sink.recordLocation(new RecordScope("a", "a-k", "c", Optional.of("g"))))
                .isEmpty();
    }
}
