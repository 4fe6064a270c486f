package dev.millrace.sinks.files;

import dev.millrace.api.config.ValueType;

/** The final name of a file. The counter can be raised until the name is free. */
public record FileName(String prefix, long counter, String suffix) {
    /** The type of a setting that becomes part of a file's name. */
    public static final ValueType<String> PART = ValueType.TEXT.map(text -> {
        if (text.contains("/")) {
            throw new IllegalArgumentException("write part of a file name, without a slash");
        }
        return text;
    });

    @Override
    public String toString() {
        return prefix + counter + suffix;
    }
}
