package dev.millrace.records.typed;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.storage.codec.Codec;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The option {@code codec} of a format that compresses inside its files. */
final class CodecSetting {
    private CodecSetting() {}

    /**
     * Declares the option. Its value is the format's own name for the codec.
     *
     * @param none is the format's name for no compression
     */
    static Setting<String> of(Codec.Family family, String none) {
        Map<String, String> choices = new LinkedHashMap<>(Map.of("none", none));
        family.codecs().forEach(codec -> choices.put(codec.toString(), codec.nameIn(family)));
        String names = String.join(", ", choices.keySet());
        ValueType<String> type = new ValueType<>(names, text -> {
            String name = choices.get(text.toLowerCase(Locale.ROOT));
            if (name == null) {
                throw new IllegalArgumentException("write one of " + names);
            }
            return name;
        });
        return Setting.of("codec", type, "The compression inside the file.").byDefault(Codec.SNAPPY.toString());
    }
}
