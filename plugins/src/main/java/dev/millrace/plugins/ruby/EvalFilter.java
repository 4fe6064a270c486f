package dev.millrace.plugins.ruby;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.Casts;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes columns with Ruby. */
final class EvalFilter implements Filter.Stage {
    private static final Setting<String> EVAL_COLUMNS = Setting.list(
            "eval_columns",
            "Each is `NAME: CODE`, with the cell in `value` and the row as it came in `record`. `NAME: {type: TYPE, code: CODE}` changes a column's type, or adds a column.");
    private static final Setting<String> OUT_COLUMNS =
            Setting.list("out_columns", "The columns to give, in this order. By default all.");
    private static final Setting<ColumnType> COLUMN_TYPE =
            Setting.of("type", ValueType.oneOf(ColumnType.class), "").required();
    private static final Setting<String> CODE = Setting.text("code", "").required();

    static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("eval"),
            "Computes columns with Ruby. A method that a null `value` lacks gives null. Other code that raises makes a bad row.",
            List.of(EVAL_COLUMNS, OUT_COLUMNS, Parser.STOP_ON_INVALID),
            options -> schema -> bind(options, schema));

    /**
     * The compiled filter, which all tasks share.
     *
     * @param computed the index in {@code all} of each expression's column
     * @param shown the indexes in {@code all} of the output columns
     */
    private record Program(
            RubyHost.Script script, Schema all, List<Integer> computed, List<Integer> shown, boolean skipsInvalid) {}

    private final Program program;
    private final RubyHost.Evaluator evaluator;
    private final List<TimeOptions> times;

    private EvalFilter(Program program) {
        this.program = program;
        evaluator = program.script().forTask();
        times = program.all().fields().stream().map(RubyRows::timesOf).toList();
    }

    private static Filter.Stage bind(Settings options, Schema input) throws IOException {
        List<Field> fields = new ArrayList<>(input.fields());
        List<RubyHost.Expression> expressions = new ArrayList<>();
        List<Integer> computed = new ArrayList<>();
        for (Settings entry : options.items(EVAL_COLUMNS)) {
            for (Map.Entry<String, Node> member : entry.node().members().entrySet()) {
                Setting<String> name = Setting.text(member.getKey(), "");
                Optional<Settings> typed = Optional.of(entry)
                        .filter(any -> member.getValue() instanceof Node.Mapping)
                        .map(any -> entry.section(name).check(List.of(COLUMN_TYPE, CODE)));
                int source = typed.isPresent()
                        ? input.names().indexOf(name.key())
                        : entry.validate(name, () -> input.indexOf(name.key()));
                Field field = typed.map(own -> new Field(name.key(), own.get(COLUMN_TYPE)))
                        .orElseGet(() -> input.field(source).withLogicalType(null));
                computed.add(source < 0 ? fields.size() : source);
                if (source < 0) {
                    fields.add(field);
                } else {
                    fields.set(source, field);
                }
                Origin origin = member.getValue().origin();
                expressions.add(new RubyHost.Expression(
                        typed.map(own -> own.get(CODE))
                                .orElseGet(() -> entry.find(name).orElse("value")),
                        origin.file(),
                        origin.line(),
                        source,
                        field.type()));
            }
        }
        Schema all = new Schema(fields);
        List<Integer> shown = options.isSet(OUT_COLUMNS)
                ? options.texts(OUT_COLUMNS).stream()
                        .map(name -> options.validate(OUT_COLUMNS, () -> all.indexOf(name)))
                        .toList()
                : IntStream.range(0, all.size()).boxed().toList();
        return new EvalFilter(new Program(
                JRuby.host().compile(expressions, input.fields(), options.node().origin()),
                all,
                computed,
                shown,
                !options.get(Parser.STOP_ON_INVALID)));
    }

    @Override
    public Schema schema() {
        return new Schema(program.shown().stream().map(program.all()::field).toList());
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public Filter.Stage forTask() {
        return new EvalFilter(program);
    }

    @Override
    public Page apply(Page page) {
        Cells[] columns = page.columns().toArray(new Cells[program.all().size()]);
        program.computed()
                .forEach(column ->
                        columns[column] = new Cells(program.all().field(column).type(), page.size()));
        BitSet good = new BitSet();
        for (int row = 0; row < page.size(); row++) {
            try {
                fill(evaluator.evaluate(page, row), columns, row);
                good.set(row);
            } catch (BadValue e) {
                page.reject(row, e, program.skipsInvalid());
            }
        }
        return page.with(program.shown().stream().map(column -> columns[column]).toList())
                .filter(good::get);
    }

    private void fill(@Nullable Object[] values, Cells[] columns, int row) {
        for (int i = 0; i < values.length; i++) {
            int column = program.computed().get(i);
            try {
                if (values[i] instanceof RubyHost.Raised raised) {
                    throw new BadValue(raised.message(), "the Ruby code raised an error");
                }
                columns[column].set(row, Casts.cast(values[i], columns[column].type(), times.get(column)));
            } catch (BadValue e) {
                throw e.in(program.all().field(column));
            }
        }
    }
}
