package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CheckpointTest {
    private static final Path LOG = Path.of("/var/log/my app.log");
    private static final Fingerprint READ = new Fingerprint(900, -7, 8);

    @Test
    void version1IsRead() {
        Checkpoint.Watermark watermark = new Checkpoint.Watermark(1_709_622_489_123L, true);

        assertThat(Checkpoint.decode("1 42 1709622489123 900 -7 8 false /var/log/my app.log"))
                .isEqualTo(new Checkpoint(
                        42,
                        1_709_622_489_123L,
                        READ,
                        false,
                        READ,
                        Checkpoint.PLAIN,
                        false,
                        watermark,
                        new Checkpoint.Names(LOG, LOG, LOG),
                        null));
    }

    @Test
    void version2IsReadAndWritten() {
        String stored = "2 42 17 900 -7 8 true 950 -7 9 321 true 16 false /var/log/my app.log\0/pods/0.log\0/var/log/b";
        Checkpoint.Names names = new Checkpoint.Names(LOG, Path.of("/pods/0.log"), Path.of("/var/log/b"));
        Checkpoint note = new Checkpoint(
                42,
                17,
                READ,
                true,
                new Fingerprint(950, -7, 9),
                321,
                true,
                new Checkpoint.Watermark(16, false),
                names,
                null);

        assertThat(Checkpoint.decode(stored)).isEqualTo(note);
        assertThat(note.encode()).isEqualTo(stored);
    }

    @Test
    void version3IsReadAndWritten() {
        String stored = "3 900 950 43@ab 2 42 17 900 -7 8 false 950 -7 9 -1 false 16 false /a b\0/a b\0/a b";
        Checkpoint note = requireNonNull(Checkpoint.decode(stored));
        assertThat(note.handoff()).isEqualTo(new Handoff(900, 950, "43@ab"));
        assertThat(note.read()).isEqualTo(READ);
        assertThat(note.encode()).isEqualTo(stored);
    }
}
