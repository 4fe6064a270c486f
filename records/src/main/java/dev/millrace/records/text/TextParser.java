package dev.millrace.records.text;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;

/** A parser of an appendable text format, which can resume where an earlier run stopped. */
public abstract class TextParser implements Parser {
    protected final List<TextColumn> columns;
    protected final Schema schema;
    protected final Charset charset;
    protected final boolean skipsInvalid;

    protected TextParser(Settings options, List<TextColumn> columns) {
        this.columns = columns;
        schema = TextColumn.schema(columns);
        charset = options.get(TextInput.CHARSET);
        skipsInvalid = !options.get(STOP_ON_INVALID);
    }

    @Override
    public Schema schema() {
        return schema;
    }

    public Charset charset() {
        return charset;
    }

    /** Reads the records that follow the part of the file that is loaded already. */
    public abstract void read(TextFile file, PageConsumer consumer) throws IOException;

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        read(
                new TextFile(TextInput.open(in, charset()), name, TextFile.Start.BEGINNING, TextFile.Writer.DONE),
                consumer);
    }
}
