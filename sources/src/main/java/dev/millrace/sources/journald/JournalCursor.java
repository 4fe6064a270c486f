package dev.millrace.sources.journald;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The place of an entry in the journal.
 *
 * @param text the form that {@code journalctl} prints and takes
 * @param stream the ids of the entry's sequence and boot
 * @param number the entry's number in its sequence
 * @param identity the boot, the times and the checksum. They stay the same when journald moves the entry to another file.
 */
record JournalCursor(String text, String stream, long number, String identity) {
    private static final Pattern FORM = Pattern.compile("s=(\\w+);i=(\\p{XDigit}{1,15});(b=(\\w+);.*)");

    static JournalCursor parse(String text) throws IOException {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IOException("journalctl gave a cursor of an unknown form: " + text);
        }
        return new JournalCursor(
                text, parts.group(1) + "@" + parts.group(4), Long.parseLong(parts.group(2), 16), parts.group(3));
    }

    boolean isSameEntry(JournalCursor other) {
        return identity.equals(other.identity);
    }

    boolean isSameSequence(JournalCursor other) {
        return stream.regionMatches(0, other.stream, 0, stream.indexOf('@') + 1);
    }
}
