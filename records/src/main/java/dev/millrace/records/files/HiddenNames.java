package dev.millrace.records.files;

import java.util.regex.Pattern;

/** The names that an input passes over, in a folder and in an archive alike. */
public final class HiddenNames {
    private static final Pattern BOOKKEEPING = Pattern.compile(
            "_SUCCESS|_(common_)?metadata|_(started|committed)_\\d+|_millrace|\\..*\\.crc|\\.DS_Store|\\._.*|__MACOSX"
                    + "|Thumbs\\.db|desktop\\.ini|~\\$.*\\.xls[xm]|\\.~lock\\..*#");

    private HiddenNames() {}

    /** A folder such as {@code _day=1} is a partition, whose column happens to begin with an underscore. */
    public static boolean isHidden(String name, boolean isFolder) {
        return name.startsWith(".")
                || (name.startsWith("_") && !(isFolder && name.contains("=") && !name.startsWith("_tmp.")))
                || isBookkeeping(name);
    }

    /** Whether a name is known to hold no rows, so that skipping it needs no warning. */
    public static boolean isBookkeeping(String name) {
        return BOOKKEEPING.matcher(name).matches();
    }
}
