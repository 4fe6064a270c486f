package dev.millrace.sources.taildir;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the channels keep of a tailed file, to find it again after a restart. It has no device number, which a reboot
 * can change.
 *
 * @param born when the file had been written last as it was first seen; no copy of it is older
 * @param inOverlong whether the fingerprint's offset is inside a line over the limit
 * @param origin the last path of the file that matched a group
 */
record Note(long inode, long born, Fingerprint content, boolean inOverlong, Path origin) {
    private static final int FIELDS = 8;

    String encode() {
        return "1 " + inode + " " + born + " " + content.offset() + " " + content.head() + " " + content.tail() + " "
                + inOverlong + " " + origin;
    }

    /** Null if a source of another type wrote the text. */
    static @Nullable Note decode(String text) {
        String[] fields = text.split(" ", FIELDS);
        if (fields.length != FIELDS || !fields[0].equals("1")) {
            return null;
        }
        Fingerprint content =
                new Fingerprint(Long.parseLong(fields[3]), Integer.parseInt(fields[4]), Integer.parseInt(fields[5]));
        return new Note(
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                content,
                Boolean.parseBoolean(fields[6]),
                Path.of(fields[7]));
    }
}
