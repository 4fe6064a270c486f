package dev.millrace.records;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The {@code filters} of a config, as one stage.
 *
 * @param isOrdered holds for a task's own chain too, whatever that task's stages say of themselves
 */
public record FilterChain(Schema schema, List<Filter.Stage> stages, boolean isOrdered) implements Filter.Stage {
    public static final Setting<String> FILTERS = Setting.list("filters", "The filters, in order.");

    public static FilterChain bind(Settings config, Schema input) throws IOException {
        List<Filter.Stage> stages = new ArrayList<>();
        Schema schema = input;
        for (Settings filter : config.items(FILTERS)) {
            Filter.Stage stage = filter.create(Filter.class).bind(schema);
            stages.add(stage);
            schema = stage.schema();
        }
        return new FilterChain(schema, stages, stages.stream().anyMatch(Filter.Stage::isOrdered));
    }

    @Override
    public Page apply(Page page) throws IOException {
        return applyFrom(0, page);
    }

    private Page applyFrom(int first, Page page) throws IOException {
        Page result = page;
        for (Filter.Stage stage : stages.subList(first, stages.size())) {
            result = stage.apply(result);
        }
        return result;
    }

    @Override
    public FilterChain forTask() throws IOException {
        List<Filter.Stage> own = new ArrayList<>();
        for (Filter.Stage stage : stages) {
            own.add(stage.forTask());
        }
        return new FilterChain(schema, own, isOrdered);
    }

    /** Ends a task, and returns the rows that the stages had buffered, after passing them through the later stages. */
    public List<Page> finishAll() throws IOException {
        List<Page> rest = new ArrayList<>();
        for (int i = 0; i < stages.size(); i++) {
            Optional<Page> held = stages.get(i).finish();
            if (held.isPresent()) {
                rest.add(applyFrom(i + 1, held.get()));
            }
        }
        return rest;
    }

    @Override
    public void committed() throws IOException {
        for (int i = stages.size() - 1; i >= 0; i--) {
            stages.get(i).committed();
        }
    }

    @Override
    public void close() throws IOException {
        for (int i = stages.size() - 1; i >= 0; i--) {
            stages.get(i).close();
        }
    }

    /** Returns a failure of the input as it may be shown, given what the filters conceal. */
    public IOException screen(IOException failure) {
        return failure instanceof BadDataException bad && stages.stream().anyMatch(Filter.Stage::conceals)
                ? bad.withoutData()
                : failure;
    }
}
