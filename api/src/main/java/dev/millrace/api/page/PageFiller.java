package dev.millrace.api.page;

import java.io.IOException;

/** Collects single rows into pages, and passes each full page to a consumer. */
public final class PageFiller {
    private static final int MAX_ROWS = 4096;
    private static final int MAX_BYTES = 1 << 20;
    private static final int FIRST_CAPACITY = 64;

    private final Schema schema;
    private final String source;
    private final PageConsumer consumer;
    private Page page;
    private long rows;

    public PageFiller(Schema schema, String source, PageConsumer consumer) {
        this.schema = schema;
        this.source = source;
        this.consumer = consumer;
        page = new Page(schema, FIRST_CAPACITY, new Origin.Counted(source, 0));
    }

    /**
     * Adds a row, whose cells are set one by one.
     *
     * @throws BadDataException if a cell throws {@link BadValue}
     */
    public void add(CellSetter setter) throws IOException {
        addRow(schema, page, setter);
        rows++;
        if (page.size() == MAX_ROWS || page.weight() > MAX_BYTES) {
            flush();
        }
    }

    /** Works like {@link #add}, for a page of the caller's whose origin counts rows. */
    public static void addRow(Schema schema, Page page, CellSetter setter) throws IOException {
        int row = page.beginRow();
        page.endRow(row, row);
        for (int column = 0; column < schema.size(); column++) {
            try {
                setter.set(column, page.column(column), row);
            } catch (BadValue e) {
                throw BadDataException.at(page.source() + ", row " + page.line(row), e.in(schema.field(column)));
            }
        }
    }

    public void flush() throws IOException {
        Page full = page;
        if (full.size() > 0) {
            page = new Page(schema, full.size(), new Origin.Counted(source, rows));
            consumer.add(() -> full);
        }
    }

    /** Sets the cell of one column. */
    public interface CellSetter {
        void set(int column, Cells cells, int row) throws IOException;
    }
}
