package dev.millrace.sinks.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitRecordTest {
    private static final Session SESSION = new Session("/logs/_millrace/g/c1", "a-b", 255);
    private static final String PREFIX = ".millrace-a-b.00000000000000ff-";
    private static final FileProgress PROGRESS = progress("/logs/day", PREFIX + "1", "web.17.tmp", "web.");
    private static final Delivery DELIVERY = new Delivery(
            new Lineage("g", "clicks-0", "id"),
            2,
            List.of(new Range(0, 5), new Range(7, 9)),
            List.of(new Gap(5, 7, "removed by retention")),
            EventCounts.NONE.plus(new EventCounts.Share(2, "k1", 6, 1)),
            1000,
            900);
    private static final CommitRecord FIRST = new CommitRecord(0, 17, PROGRESS, List.of(), List.of(DELIVERY));
    private static final CommitRecord SECOND = new CommitRecord(1, 18, PROGRESS, List.of(DELIVERY), List.of());

    private static FileProgress progress(String folder, String hidden, String inUse, String prefix) {
        return ProgressFormat.fromRows(List.of(
                List.of("store", "hdfs://nn:8020", PREFIX),
                List.of("folder", folder),
                List.of("file", folder, hidden, inUse, prefix, "17", "", "16386", "512", "")));
    }

    private static byte[] fixture() throws IOException {
        try (InputStream in = CommitRecordTest.class.getResourceAsStream("/fixtures/commits-1.log")) {
            return in.readAllBytes();
        }
    }

    @Test
    void version1IsReadAndWritten() throws IOException {
        assertThat(CommitRecord.decode(fixture(), "log")).containsExactly(FIRST, SECOND);
        assertThat(fixture()).startsWith(FIRST.encode(true)).endsWith(SECOND.encode(false));
    }

    @Test
    void aTornTailIsIgnored() throws IOException {
        byte[] whole = fixture();
        int first = FIRST.encode(true).length;
        for (int length = 0; length < whole.length; length++) {
            List<CommitRecord> expected = length < first ? List.of() : List.of(FIRST);
            assertThat(CommitRecord.decode(Arrays.copyOf(whole, length), "log")).isEqualTo(expected);
        }
        for (int at = first; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= (byte) 0x81;
            assertThat(CommitRecord.decode(damaged, "log")).containsExactly(FIRST);
        }
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatIOException()
                .isThrownBy(() -> CommitRecord.decode("millrace-commits/2\n".getBytes(US_ASCII), "/the/log"))
                .withMessageContaining("/the/log");
    }

    @Test
    void progressVersion2NamesItsCommit() throws IOException {
        Progress stored = new Progress(
                "files/2",
                List.of(
                        List.of("store", "hdfs://nn:8020", PREFIX),
                        List.of("log", "/logs/_millrace/g/c1", "a-b", "255", "16385", "3")));
        LogPosition position = new LogPosition(SESSION, "16385", 3);
        assertThat(ProgressFormat.position(stored)).contains(position);
        assertThat(ProgressFormat.encode(ProgressFormat.decode(stored), position))
                .isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource({
        "/logs/day, OWN1, a.tmp, a., true",
        "/logs, OWN1, a.tmp, a., true",
        "/logs2, OWN1, a.tmp, a., false",
        "/logs/../etc, OWN1, a.tmp, a., false",
        "/logs, .millrace-a-b-1, a.tmp, a., false",
        "/logs, OWN/../1, a.tmp, a., false",
        "/logs, OWN1, ../a.tmp, a., false",
        "/logs, OWN1, a.tmp, ../a., false"
    })
    void aRecordCannotNameAFileThatIsNotItsSessions(
            String folder, String hidden, String inUse, String prefix, boolean belongs) {
        FileProgress progress = progress(folder, hidden.replace("OWN", PREFIX), inUse, prefix);
        assertThat(progress.files().get(0).belongsTo(SESSION)).isEqualTo(belongs);
    }

    @ParameterizedTest
    @CsvSource({"flume, flume", "'..', %2E.", "a/b:c, a%2Fb%3Ac", "'', ~00000000"})
    void aGroupsNameStaysOneFolder(String group, String name) {
        assertThat(LogFolders.of("/logs", new RecordScope("a", "a-b", "c1", Optional.of(group))))
                .contains("/logs/_millrace/" + name + "/c1");
    }
}
