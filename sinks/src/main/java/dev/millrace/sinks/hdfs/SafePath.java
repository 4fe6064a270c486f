package dev.millrace.sinks.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.RawText;
import dev.millrace.sinks.files.Layout;
import dev.millrace.storage.Store;

/** Escapes and shortens a path that holds text from events, so that it is valid and stays below its base folder. */
final class SafePath {
    /** A name may have 255 bytes. The rest is left for the counter and the suffixes. */
    private static final int MAX_NAME_BYTES = 200;

    /** HDFS takes 1,000 levels and 8,000 characters; Linux takes 4,096 bytes. */
    private static final int MAX_PATH_BYTES = 2000;

    private static final int MAX_LEVELS = 100;

    private SafePath() {}

    /** The bucket for a path below {@code base}, whose last part is the stem of a file's name. */
    static Layout.Bucket bucket(String base, String below, boolean allowsColon) {
        StringBuilder folder = new StringBuilder(base);
        int from = 0;
        int bytes = 0;
        int levels = 0;
        for (int slash;
                (slash = below.indexOf('/', from)) >= 0 && bytes < MAX_PATH_BYTES && levels < MAX_LEVELS;
                from = slash + 1) {
            String name = below.substring(from, slash);
            if (!name.isEmpty() && !name.equals(".")) {
                // HDFS keeps .snapshot for itself, and no event may write among the commit records.
                String safe = name.equals("..") || name.equals(".snapshot")
                        ? name.replace(".", "%2E")
                        : name.equals(Store.RECORDS) ? name.replace("_", "%5F") : name(name, allowsColon);
                folder.append('/').append(safe);
                bytes += safe.getBytes(UTF_8).length;
                levels++;
            }
        }
        return new Layout.Bucket(folder.toString(), name(below.substring(from), allowsColon));
    }

    private static String name(String text, boolean allowsColon) {
        StringBuilder name = new StringBuilder();
        int bytes = 0;
        for (int at = 0; at < text.length(); ) {
            int c = text.codePointAt(at);
            at += Character.charCount(c);
            boolean forbidden = c < ' '
                    || c == 0x7f
                    || c == '/'
                    || (c == ':' && !allowsColon)
                    || Character.getType(c) == Character.SURROGATE;
            String part =
                    forbidden ? String.format("%%%02X", RawText.isRawByte(c) ? c & 0xff : c) : Character.toString(c);
            bytes += part.getBytes(UTF_8).length;
            if (bytes > MAX_NAME_BYTES) {
                return name + "~" + Integer.toHexString(text.hashCode());
            }
            name.append(part);
        }
        return name.toString();
    }
}
