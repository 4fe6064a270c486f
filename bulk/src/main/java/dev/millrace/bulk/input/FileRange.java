package dev.millrace.bulk.input;

import dev.millrace.api.load.Data;
import java.util.Optional;

/**
 * The task of reading the bytes {@code [from, to)} of a file that a cluster has split. A text file is cut between two records.
 *
 * @param version tells the file from another of the same name and size
 * @param line the line at {@code from}, in a text file
 */
record FileRange(FileTask file, String version, long from, long to, long line) {
    static Optional<FileRange> of(Data task) {
        return task.findText("version")
                .map(version -> new FileRange(
                        FileTask.of(task), version, task.number("from"), task.number("to"), task.number("line")));
    }

    Data toData() {
        return file.toData()
                .with("version", version)
                .with("from", from)
                .with("to", to)
                .with("line", line);
    }

    long length() {
        return to - from;
    }

    /** Returns another range of the same file. */
    FileRange at(long newFrom, long newTo, long newLine) {
        return new FileRange(file, version, newFrom, newTo, newLine);
    }
}
