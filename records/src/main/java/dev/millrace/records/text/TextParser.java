package dev.millrace.records.text;

import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;

/** A parser of an appendable text format, which can resume where an earlier run stopped. */
public interface TextParser extends Parser {
    Charset charset();

    /** Reads the records that follow the part of the file that is loaded already. */
    void read(TextFile file, PageConsumer consumer) throws IOException;

    @Override
    default void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        read(
                new TextFile(TextInput.open(in, charset()), name, TextFile.Start.BEGINNING, TextFile.Writer.DONE),
                consumer);
    }
}
