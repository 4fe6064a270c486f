package dev.millrace.records.text;

/** Validates UTF-8, so that invalid bytes are reported and never silently replaced. */
public final class Utf8 {
    private Utf8() {}

    public static boolean isValid(byte[] data, int from, int to) {
        for (int at = from; (at = ByteSearch.skipAscii(data, at, to)) < to; ) {
            int lead = data[at++] & 0xff;
            int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
            if (lead < 0xc2 || lead > 0xf4 || to - at < more) {
                return false;
            }
            int code = lead & (0x3f >> more);
            for (int i = 0; i < more; i++) {
                if ((data[at] & 0xc0) != 0x80) {
                    return false;
                }
                code = code << 6 | (data[at++] & 0x3f);
            }
            boolean overlong = code < (more == 3 ? 0x10000 : more == 2 ? 0x800 : 0);
            if (overlong
                    || code > Character.MAX_CODE_POINT
                    || (code >= Character.MIN_SURROGATE && code <= Character.MAX_SURROGATE)) {
                return false;
            }
        }
        return true;
    }
}
