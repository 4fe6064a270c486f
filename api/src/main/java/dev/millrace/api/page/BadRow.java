package dev.millrace.api.page;

/**
 * A row that a parser or a filter could not read.
 *
 * @param line counted from 1; for an input without lines, the row's number
 * @param text the row as it came
 * @param skippable whether the config says to go on without it
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
public record BadRow(String source, long line, byte[] text, BadValue why, boolean skippable) {
    public String reason() {
        return String.valueOf(why.getMessage());
    }

    @Override
    public String toString() {
        return source + ":" + line + ": " + reason();
    }
}
