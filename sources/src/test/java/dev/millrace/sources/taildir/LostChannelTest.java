package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Position;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source feeds a file channel whose sink is down, and then that channel's disk is lost. */
class LostChannelTest extends TailedFolder {
    private void deliverSomeAndStall(String... settings) throws IOException {
        Files.createFile(log);
        tail(log, settings);
        scan(1);
        write(100);
        catchUp();
        harness.stallDelivery();
        write(100);
        catchUp();
    }

    private void rotate(String how, String name) throws Exception {
        if (how.equals("copytruncate")) {
            Files.copy(log, beside(name));
            Files.write(log, new byte[0]);
        } else {
            Files.move(log, beside(name));
        }
        write(100);
        if (how.equals("compress")) {
            run("gzip", beside(name));
        }
    }

    @ParameterizedTest
    @CsvSource({"rename,false", "copytruncate,false", "compress,false", "compress,true"})
    void whatWasNotDeliveredIsReadAgainAcrossRotations(String how, boolean skipToEnd) throws Exception {
        deliverSomeAndStall("skipToEnd=" + skipToEnd);
        rotate(how, "app.log-20260101");
        catchUp();
        for (int round = 0; round < 3; round++) {
            harness.clock().advance(Duration.ofMinutes(3));
            scan(4);
        }
        harness.start(source);
        scan(2);
        assertThat(runs(harness.bodies())).as("with the channel intact").isEqualTo(runs(written));

        List<String> delivered = new ArrayList<>(harness.loseChannel());
        rotate(how, "app.log-20260102");
        harness.start(source);
        delivered.addAll(everything());
        assertThat(runs(delivered)).isEqualTo(runs(written));
    }

    @Test
    void thePositionFileListsWhatIsDeliveredAndAnEditOfItWins() throws IOException {
        deliverSomeAndStall();
        harness.loseChannel();
        Path positions = root.resolve("positions.json");
        String listed = Files.readString(positions);
        assertThat(listed).contains("\"pos\":790,");

        Files.writeString(positions, listed.replace(":790,", ":7,"));
        harness.start(source);
        assertThat(runs(everything())).containsExactly("line 1 to line 199");
    }

    @Test
    void aBackupOfVersion1Opens() throws IOException {
        Path positions = root.resolve("positions.json");
        Files.writeString(positions, "[{\"inode\":12,\"pos\":34,\"file\":\"/var/log/app.log\"}]");
        try (InputStream fixture = getClass().getResourceAsStream("/fixtures/position-backup-1")) {
            Files.copy(fixture, root.resolve(".positions.json.millrace"));
        }
        assertThat(PositionBackup.read(positions)).containsExactly(new Position("12@ab", 34, 34, "note"));
    }
}
