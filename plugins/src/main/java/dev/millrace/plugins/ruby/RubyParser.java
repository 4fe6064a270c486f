package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A Ruby parser, with an instance for each file. */
record RubyParser(RubyHost.Transaction transaction) implements Parser {
    @Override
    public Schema schema() {
        return new Schema(transaction.columns());
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        RubyRows rows = new RubyRows(schema(), name, consumer);
        transaction.open(0, rows, null).read(in);
        rows.flush();
    }

    @Override
    public void committed() throws IOException {
        transaction.commit(List.of());
    }
}
