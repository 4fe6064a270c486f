package dev.millrace.sources.taildir;

import dev.millrace.sources.files.FileStat;
import java.io.IOException;

/** A file that is opened to find out what it holds. It is closed again unless a generation takes it over. */
final class OpenFile implements AutoCloseable {
    private final FileStat file;
    private final Content text;
    private boolean isTaken;

    OpenFile(FileStat file, Content text) {
        this.file = file;
        this.text = text;
    }

    FileStat file() {
        return file;
    }

    Content text() {
        return text;
    }

    /** Returns the content, which the caller must now close. */
    Content take() {
        isTaken = true;
        return text;
    }

    @Override
    public void close() throws IOException {
        if (!isTaken) {
            text.close();
        }
    }
}
