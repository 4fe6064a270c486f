package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NoteTest {
    @Test
    void version1IsReadAndWritten() {
        String stored = "1 42 1709622489123 900 -7 8 false /var/log/my app.log";
        Note note =
                new Note(42, 1_709_622_489_123L, new Fingerprint(900, -7, 8), false, Path.of("/var/log/my app.log"));

        assertThat(Note.decode(stored)).isEqualTo(note);
        assertThat(note.encode()).isEqualTo(stored);
    }
}
