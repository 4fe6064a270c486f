package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source is stopped, Flume goes on from its position file, and the source returns with its channel. */
class ReturnFromFlumeTest extends TailedFolder {
    private void runAndStop(String... settings) throws IOException {
        Files.createFile(log);
        tail(log, settings);
        scan(1);
        write(100);
        catchUp();
        harness.close();
    }

    /** Rewrites the position file in place, as Flume does once it has read the log to its end. */
    private void flumeReadsAll() throws IOException {
        flumeStopsAt(Files.size(log));
    }

    private void flumeStopsAt(long offset) throws IOException {
        awaitNextFileTime();
        Files.writeString(
                root.resolve("positions.json"),
                "[{\"inode\":" + Files.getAttribute(log, "unix:ino") + ",\"pos\":" + offset + ",\"file\":\"" + log
                        + "\"}]");
        awaitNextFileTime();
    }

    private void rotate(String how, String name) throws IOException {
        if (how.equals("rename")) {
            Files.move(log, beside(name));
        } else {
            Files.copy(log, beside(name));
            Files.write(log, new byte[0]);
        }
    }

    private List<String> readOnReturn() throws IOException {
        harness.start(source);
        return runs(everything());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void goesOnWhereFlumeStopped(boolean skipToEnd) throws IOException {
        runAndStop("skipToEnd=" + skipToEnd);
        write(100);
        flumeReadsAll();
        write(100);
        assertThat(readOnReturn()).containsExactly("line 0 to line 99", "line 200 to line 299");
        assertThat(Files.readString(root.resolve("positions.json"))).contains("\"pos\":" + Files.size(log));
    }

    @Test
    void followsALogThatIsRenamedAfterFlumeStopped() throws IOException {
        runAndStop();
        write(100);
        flumeReadsAll();
        write(100);
        rotate("rename", "app.log.1");
        write(100);
        assertThat(readOnReturn()).containsExactly("line 0 to line 99", "line 200 to line 399");
    }

    @ParameterizedTest
    @CsvSource({"false, line 0 to line 199;line 300 to line 399", "true, line 0 to line 399"})
    void readsTheRestOfARotatedFileThatFlumeNoLongerLists(boolean skipToEnd, String expected) throws IOException {
        runAndStop("skipToEnd=" + skipToEnd);
        write(100);
        rotate("rename", "app.log.1");
        write(100);
        flumeReadsAll();
        write(100);
        assertThat(String.join(";", readOnReturn())).isEqualTo(expected);
    }

    /** Flume's offset is that of a line in the new text too, since the lines have one length. */
    @Test
    void anInodeThatGotOtherTextAfterFlumeStoppedIsReadFromItsStart() throws IOException {
        runAndStop();
        rotate("rename", "app.log.2");
        write(100);
        flumeReadsAll();
        rotate("copytruncate", "app.log.1");
        write(200);
        assertThat(readOnReturn()).containsExactly("line 0 to line 399");
    }

    @Test
    void anInodeThatGotOtherTextBeforeFlumeStartedIsReadFromItsStart() throws IOException {
        runAndStop();
        rotate("copytruncate", "app.log.1");
        write(200);
        flumeReadsAll();
        assertThat(readOnReturn()).containsExactly("line 0 to line 299");
    }

    @ParameterizedTest
    @ValueSource(longs = {7, 795, 1_000_000})
    void anOffsetThatIsBehindOrNotThatOfALineChangesNothing(long offset) throws IOException {
        runAndStop();
        write(100);
        flumeStopsAt(offset);
        assertThat(readOnReturn()).containsExactly("line 0 to line 199");
    }

    @Test
    void aBacklogStaysInTheChannelAndIsNotReadAgain() throws IOException {
        runAndStop();
        harness.stallDelivery();
        harness.start(source);
        write(100);
        catchUp();
        harness.close();
        write(100);
        flumeReadsAll();
        write(100);
        assertThat(readOnReturn()).containsExactly("line 0 to line 199", "line 300 to line 399");
    }

    @Test
    void flumesOffsetsOutliveACrashBeforeTheChannelHasThem() throws IOException {
        runAndStop();
        write(100);
        flumeReadsAll();
        write(100);
        String flumes = Files.readString(root.resolve("positions.json"));
        harness.start(source).close();
        harness.stallSink();
        harness.start(source);
        holdUntilScanned();
        harness.start(source).read(200);
        harness.close();
        assertThat(root.resolve("positions.json")).hasContent(flumes);
        harness.resumeSink();
        assertThat(readOnReturn()).containsExactly("line 0 to line 99", "line 200 to line 299");
    }
}
