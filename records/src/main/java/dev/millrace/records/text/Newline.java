package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.config.ValueType;

/** A line end. */
public enum Newline {
    CRLF("\r\n"),
    LF("\n"),
    CR("\r");

    public static final ValueType<Newline> TYPE = ValueType.oneOf(Newline.class);

    private final String text;

    Newline(String text) {
        this.text = text;
    }

    public byte[] bytes() {
        return text.getBytes(US_ASCII);
    }
}
