package dev.millrace.databases;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A database output, and its options. */
record TableOutput(Connector connector, Settings options, Mode mode) implements Output, Version1Output {
    /** How rows reach the table. */
    enum Mode {
        INSERT,
        TRUNCATE_INSERT,
        REPLACE,
        MERGE,
        INSERT_DIRECT,
        MERGE_DIRECT;

        boolean isDirect() {
            return this == INSERT_DIRECT || this == MERGE_DIRECT;
        }

        boolean merges() {
            return this == MERGE || this == MERGE_DIRECT;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static final Setting<String> MERGE_RULE = Setting.list(
            "merge_rule",
            "Assignments for a row that is there already. The new value is `S.column` on PostgreSQL, `VALUES(column)` on MySQL, and `excluded.column` on SQLite.");
    static final Setting<String> BEFORE_LOAD = Setting.text(
            "before_load", "SQL to run before the rows go into the table; in a staged mode, in the same transaction.");
    static final Setting<String> AFTER_LOAD = Setting.text("after_load", "SQL to run after that.");
    static final Setting<Isolation> ISOLATION = Setting.of(
            "transaction_isolation",
            ValueType.oneOf(Isolation.class),
            "The isolation of the commit. By default the server's.");
    static final Setting<Mode> MODE = Setting.of(
                    "mode", ValueType.oneOf(Mode.class), "See [the modes](../../databases.md#modes).")
            .required();

    static ComponentType<Output> component(Connector connector) {
        String noRetry = "A failed run is safe to run again.";
        return new ComponentType<>(
                Output.class,
                List.of(connector.name()),
                "Writes a table.",
                connector.settingsAnd(
                        Target.TABLE,
                        MODE,
                        Target.MERGE_KEYS,
                        MERGE_RULE,
                        Target.COLUMN_OPTIONS,
                        Target.CONSTRAINT,
                        Target.TABLE_OPTION,
                        ISOLATION,
                        BEFORE_LOAD,
                        AFTER_LOAD,
                        Setting.ignored("batch_size", "Each page is one batch."),
                        Setting.ignored(
                                "max_table_name_length", "The names of staging tables have at most 63 characters."),
                        Setting.ignored("retry_limit", noRetry),
                        Setting.ignored("retry_wait", noRetry),
                        Setting.ignored("max_retry_wait", noRetry)),
                options -> new TableOutput(connector, options, options.get(MODE)));
    }

    @Override
    public Guarantee guarantee() {
        return mode.isDirect() ? Guarantee.AT_LEAST_ONCE : Guarantee.STAGED;
    }

    @Override
    public boolean storesExactTypes() {
        return true;
    }

    @Override
    public String destination() {
        return connector.destination(options, options.get(Target.TABLE));
    }

    @Override
    public String destinationInVersion1() {
        return connector.destinationInVersion1(options, options.get(Target.TABLE));
    }

    @Override
    public Optional<String> ownerInVersion1(Data report) {
        return Staging.ownerOf(StagedRows.of(report).table());
    }

    @Override
    public Load begin(Job job) throws IOException {
        Session control = connector.open(options);
        return control.handOver(() -> new TableLoad(control, mode, job));
    }

    @Override
    public void discardStaged(String owner) throws IOException {
        try (Session session = connector.open(options)) {
            Staging staging = Staging.of(owner, options.get(Target.TABLE));
            Session.run(() -> {
                staging.lock(session);
                staging.dropIf(session, table -> true);
            });
        }
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return mode == Mode.MERGE_DIRECT
                ? Optional.of("merge_direct takes one task at a time; use the mode merge")
                : connector.whyNotRemote(options);
    }

    /** An executor takes no lock and prepares no table, since the coordinator has done both. */
    @Override
    public Load attach(Job job, Data shared) throws IOException {
        Session control = connector.open(options);
        TaskWriters writers = control.handOver(() -> {
            control.dialect().prepareToWrite(control);
            Target target = Target.of(control, job.schema(), mode);
            control.commit();
            return new TaskWriters(control, Staging.of(job.owner(), options.get(Target.TABLE)), target, job.tasks());
        });
        return new Load() {
            @Override
            public Writer open(int task) throws IOException {
                return writers.open();
            }

            @Override
            public void close() throws IOException {
                try (control) {
                    writers.close();
                }
            }
        };
    }
}
