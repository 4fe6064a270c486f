package dev.millrace.plugins;

import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Gathers the pages that a filter plugin gives. A plugin can add and drop rows, so joined pages get new row numbers. */
public final class FilteredPages implements PageConsumer {
    private final Schema schema;
    private final String name;
    private final List<Page> given = new ArrayList<>();
    private long count;

    public FilteredPages(Schema schema, String name) {
        this.schema = schema;
        this.name = name;
    }

    @Override
    public void add(PageTask pageTask) throws IOException {
        given.add(pageTask.read());
    }

    /** Works like {@link #take}, and keeps the rejected rows of the page that the plugin was given. */
    public Page takeFor(Page input) {
        Page result = take();
        if (!result.equals(input)) {
            result.rejected().addAll(input.rejected());
        }
        return result;
    }

    /** Returns the rows that were given since the last call, as one page. */
    public Page take() {
        Page all = given.size() == 1 ? given.get(0) : join();
        given.clear();
        count += all.size();
        return all;
    }

    private Page join() {
        Page all = new Page(schema, given.stream().mapToInt(Page::size).sum(), new Origin.Counted(name, count));
        for (Page page : given) {
            for (int from = 0; from < page.size(); from++) {
                int row = all.beginRow();
                for (int column = 0; column < schema.size(); column++) {
                    all.column(column).set(row, page.column(column).get(from));
                }
                all.endRow(row, row);
            }
        }
        return all;
    }
}
