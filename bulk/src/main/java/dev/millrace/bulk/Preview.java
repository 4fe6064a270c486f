package dev.millrace.bulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.FilterChain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The first rows of a load, through the same parser and filters as a run. */
public record Preview(Schema schema, List<List<@Nullable Object>> rows, List<BadRow> bad) {
    /** Reads until there are enough rows, or a bad one that would end a run. */
    public static Preview of(LoadConfig config) throws IOException {
        try (Input.Plan plan = config.input().plan(Input.Purpose.PREVIEW);
                FilterChain filters = FilterChain.bind(config.options(), plan.schema())) {
            Preview preview = new Preview(filters.schema(), new ArrayList<>(), new ArrayList<>());
            int wanted = config.previewRows();
            for (Iterator<Data> tasks = plan.tasks().iterator(); tasks.hasNext() && !preview.isFull(wanted); ) {
                FilterChain own = filters.forTask();
                try {
                    plan.read(tasks.next(), piece -> {
                        preview.take(piece.read(), own, wanted);
                        if (preview.isFull(wanted)) {
                            throw new IOException("the preview has its rows");
                        }
                    });
                    own.finishAll().forEach(page -> preview.add(page, wanted));
                } catch (IOException e) {
                    if (!preview.isFull(wanted)) {
                        throw filters.screen(e);
                    }
                }
            }
            return preview;
        }
    }

    public boolean failsTheRun() {
        return bad.stream().anyMatch(row -> !row.skippable());
    }

    private boolean isFull(int wanted) {
        return rows.size() >= wanted || failsTheRun();
    }

    /** Passes the filters only as many rows as are still wanted, since a filter may have side effects. */
    private void take(Page page, FilterChain filters, int wanted) throws IOException {
        for (int from = 0, to; from < page.size() && rows.size() < wanted; from = to) {
            to = Math.min(page.size(), from + wanted - rows.size());
            add(filters.apply(page.pick(IntStream.range(from, to).toArray())), wanted);
        }
        page.rejected().stream().limit(Math.max(0, wanted - bad.size())).forEach(bad::add);
    }

    private void add(Page page, int wanted) {
        IntStream.range(0, Math.min(page.size(), wanted - rows.size()))
                .mapToObj(page::values)
                .forEach(rows::add);
    }
}
