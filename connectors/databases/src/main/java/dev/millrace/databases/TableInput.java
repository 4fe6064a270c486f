package dev.millrace.databases;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A database input, and its options. */
record TableInput(Connector connector, Settings options) implements Input {
    static final Setting<String> QUERY = Setting.text("query", "The query. Or give a `table`.");
    static final Setting<String> TABLE = Setting.text("table", "The table.");
    static final Setting<String> SELECT =
            Setting.text("select", "What to select from it.").byDefault("*");
    static final Setting<String> WHERE = Setting.text("where", "Which of its rows.");
    static final Setting<String> ORDER_BY = Setting.text("order_by", "In what order.");
    static final Setting<Boolean> INCREMENTAL =
            Setting.flag("incremental", false, "Whether a run with `-c` reads only the rows after the last run's.");
    static final Setting<String> INCREMENTAL_COLUMNS = Setting.list(
            "incremental_columns", "The columns that order the rows for that. By default the primary key.");
    static final Setting<Boolean> RAW_QUERY = Setting.flag(
            "use_raw_query_with_incremental",
            false,
            "Whether `query` does the ordering and comparing itself, with `:column` for each last value.");
    static final Setting<Integer> FETCH_ROWS = Setting.of(
                    "fetch_rows", ValueType.POSITIVE, "How many rows are fetched at a time.")
            .byDefault(10_000);
    static final Setting<String> BEFORE_SETUP = Setting.text("before_setup", "SQL to run first.");
    static final Setting<String> BEFORE_SELECT =
            Setting.text("before_select", "SQL to run before the query, in its transaction.");
    static final Setting<String> AFTER_SELECT =
            Setting.text("after_select", "SQL to run in that transaction once the output has all the rows.");

    static ComponentType<Input> component(Connector connector) {
        List<Setting<?>> settings = new ArrayList<>(connector.settingsAnd(
                QUERY,
                TABLE,
                SELECT,
                WHERE,
                ORDER_BY,
                INCREMENTAL,
                INCREMENTAL_COLUMNS,
                RAW_QUERY,
                Watermark.LAST_RECORD,
                Watermark.LAST_ROWS,
                SourceColumn.COLUMN_OPTIONS,
                SourceColumn.TYPE_OPTIONS,
                FETCH_ROWS,
                BEFORE_SETUP,
                BEFORE_SELECT,
                AFTER_SELECT));
        if (connector instanceof Postgres) {
            settings.add(settings.indexOf(RAW_QUERY), OpenWriters.WAIT);
        }
        return new ComponentType<>(
                Input.class,
                List.of(connector.name()),
                "Streams a table or a query.",
                settings,
                options -> new TableInput(connector, options));
    }

    TableInput {
        if (options.isSet(QUERY) == options.isSet(TABLE)) {
            throw options.invalid(Settings.TYPE, "needs either query or table");
        }
        for (Setting<String> part : List.of(SELECT, WHERE, ORDER_BY)) {
            if (options.isSet(QUERY) && options.isSet(part)) {
                throw options.invalid(part, "goes with table; write it into the query");
            }
        }
        if (options.get(INCREMENTAL) && options.isSet(ORDER_BY)) {
            throw options.invalid(ORDER_BY, "incremental_columns set the order");
        }
    }

    @Override
    public Optional<String> lastStep() {
        return options.find(AFTER_SELECT).map(sql -> AFTER_SELECT.key());
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        Session session = connector.open(options);
        return session.handOver(() -> new TableRead(session, purpose, Optional.empty()));
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Stream.of(BEFORE_SETUP, BEFORE_SELECT, AFTER_SELECT)
                .filter(options::isSet)
                .findFirst()
                .map(step -> step.key() + " must run in the one session that reads the rows")
                .or(() -> connector.whyNotRemote(options));
    }

    /** Each task has a session of its own, since its transaction ends with it. */
    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        Schema schema;
        try (TaskReader read = join(purpose, shared)) {
            schema = read.schema();
        }
        return new TaskReader() {
            @Override
            public Schema schema() {
                return schema;
            }

            @Override
            public Data read(Data task, PageConsumer consumer) throws IOException {
                try (TaskReader read = join(purpose, shared)) {
                    if (!read.schema().equals(schema)) {
                        throw new IOException("the input's columns have changed during the run; run again");
                    }
                    return read.read(task, consumer);
                }
            }
        };
    }

    private TaskReader join(Purpose purpose, Data shared) throws IOException {
        Session session = connector.open(options);
        return session.handOver(() -> new TableRead(session, purpose, KeySplit.of(shared)));
    }
}
