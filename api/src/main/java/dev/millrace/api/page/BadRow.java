package dev.millrace.api.page;

/**
 * A row that a parser or a filter could not read.
 *
 * @param line counted from 1; for an input without lines, the row's number
 * @param text the original text of the row
 * @param skippable whether the config allows the run to continue without the row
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
