package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkMember;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A member of a group whose sink writes to HDFS, where it can be made to crash. */
final class Member extends SinkMember {
    static final String LOGS = "_millrace/the+group/c1";

    final CrashPoints points = new CrashPoints();
    FileSink sink;

    Member(Output output, String... settings) {
        sink = (FileSink) HdfsSinkTest.sinkFor(output, settings);
    }

    @Override
    protected Sink sink() {
        return sink;
    }

    @Override
    protected SinkWriter openWriter() throws IOException {
        return sink.open(this, points.stores());
    }

    @Override
    public Member open() throws IOException {
        return (Member) super.open();
    }

    @Override
    public Member takeOver(boolean clean, SinkMember... predecessors) throws Exception {
        return (Member) super.takeOver(clean, predecessors);
    }

    @Override
    public Member deliver(int events) throws Exception {
        return (Member) super.deliver(events);
    }

    static List<String> logs(Output output) throws IOException {
        return new Output(output.fileSystem(), output.uri() + "/" + LOGS).names();
    }

    /** The lines of all data files, after checking that each is finished. */
    static List<String> lines(Output output) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String name : output.names()) {
            assertThat(name).as(output.uri()).doesNotContain(".millrace-").doesNotEndWith(".tmp");
            output.text(name).lines().forEach(lines::add);
        }
        return lines;
    }

    static void assertHolds(Output output, int events) throws IOException {
        assertThat(lines(output)).as(output.uri()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, events));
    }
}
