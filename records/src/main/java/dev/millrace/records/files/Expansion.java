package dev.millrace.records.files;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadDataException;

/** The limit on how much a file may grow when it is unpacked. */
public record Expansion(int ratio) {
    public static final Setting<Integer> SETTING = Setting.of(
                    "max_expansion",
                    ValueType.POSITIVE,
                    "A file that unpacks to more than 64 MiB, and to more than this many times its size, fails the run.")
            .byDefault(200);

    /** Small files often shrink more than any ratio allows, and can do no harm. */
    private static final long ALWAYS_ALLOWED = 64 << 20;

    public static Expansion of(Settings options) {
        return new Expansion(options.get(SETTING));
    }

    public void check(String name, long packed, long unpacked) throws BadDataException {
        if (unpacked > ALWAYS_ALLOWED && unpacked > (double) packed * ratio) {
            throw new BadDataException(name + " unpacks to more than " + ratio
                    + " times its size. If you trust it, raise " + SETTING.key());
        }
    }
}
