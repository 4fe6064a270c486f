package dev.millrace.bulk.input;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What has been loaded of one file. The diff holds it as one short text, since it may list a million files.
 *
 * @param checksum the CRC-32C of the first {@code size} bytes; unknown in version 1 of the diff
 * @param stamp the file's times before it was read; unknown if they could not be trusted to show the next write
 * @param heldBack how many bytes at the end of the decoded text were not loaded, because their record was unfinished
 */
record LoadedFile(long size, String checksum, String stamp, long heldBack) {
    static final String UNKNOWN = "-";

    private static final Pattern TEXT = Pattern.compile("(\\d{1,18})(?: (\\S+) (\\S+) (\\d{1,18}))?");

    static LoadedFile ofSize(long size) {
        return new LoadedFile(size, UNKNOWN, UNKNOWN, 0);
    }

    static LoadedFile parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("has a damaged entry, " + text + "; restore the diff file");
        }
        long size = Long.parseLong(parts.group(1));
        return parts.group(2) == null
                ? ofSize(size)
                : new LoadedFile(size, parts.group(2), parts.group(3), Long.parseLong(parts.group(4)));
    }

    boolean hasChecksum() {
        return !checksum.equals(UNKNOWN);
    }

    String text() {
        return size + " " + checksum + " " + stamp + " " + heldBack;
    }
}
