package dev.millrace.records.filter;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Schema;
import java.util.List;
import java.util.stream.IntStream;

/** Drops columns. The rest keep their order. */
public final class RemoveColumnsFilter {
    private static final Setting<String> REMOVE = Setting.list("remove", "The columns to drop.");
    private static final Setting<String> KEEP = Setting.list("keep", "Or the columns to keep.");
    private static final Setting<Boolean> ACCEPT_UNMATCHED =
            Setting.flag("accept_unmatched_columns", false, "Whether a name that no column has is allowed.");

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("remove_columns"),
            "Drops columns.",
            List.of(REMOVE, KEEP, ACCEPT_UNMATCHED),
            options -> schema -> bind(options, schema));

    private RemoveColumnsFilter() {}

    private static Filter.Stage bind(Settings options, Schema input) {
        boolean keep = options.isSet(KEEP);
        if (keep == options.isSet(REMOVE)) {
            throw options.invalid(Settings.TYPE, "needs either remove or keep");
        }
        Setting<String> list = keep ? KEEP : REMOVE;
        List<String> names = options.texts(list);
        if (!options.get(ACCEPT_UNMATCHED)) {
            names.forEach(name -> options.validate(list, () -> input.indexOf(name)));
        }
        List<Integer> kept = IntStream.range(0, input.size())
                .filter(column -> names.contains(input.field(column).name()) == keep)
                .boxed()
                .toList();
        if (kept.isEmpty()) {
            throw options.invalid(list, "leaves no column");
        }
        return new Filter.Stateless(
                new Schema(kept.stream().map(input::field).toList()),
                page -> page.with(kept.stream().map(page::column).toList()));
    }
}
