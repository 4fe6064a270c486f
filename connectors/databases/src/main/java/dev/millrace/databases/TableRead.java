package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One run of a query, as a single task unless a cluster splits it. Its transaction stays open until the output has committed. */
final class TableRead implements Input.Plan {
    private final Session session;
    private final Settings options;
    private final Input.Purpose purpose;
    private final SourceQuery query;
    private final Optional<IncrementalQuery> incremental;

    /** Present if the rows are read over several connections. */
    private final Optional<ParallelScan> scan;

    /** The table's key, if that is one column of integers and the query can be read in ranges of it. */
    private final Optional<String> splitKey;

    private Optional<KeySplit> split;
    private List<Data> tasks = List.of(Data.NONE);

    /** The split is given on an executor that is to read one of its ranges. */
    TableRead(Session session, Input.Purpose purpose, Optional<KeySplit> split) throws SQLException {
        this.session = session;
        this.purpose = purpose;
        this.split = split;
        options = session.options();
        session.execute(TableInput.BEFORE_SETUP);
        session.commit();
        if (options.isSet(TableInput.AFTER_SELECT)) {
            Isolation.REPEATABLE_READ.applyTo(session.connection());
        }

        query = new SourceQuery(session);
        incremental = options.get(TableInput.INCREMENTAL)
                ? Optional.of(new IncrementalQuery(session, query))
                : Optional.empty();
        unlockDatabase();
        splitKey = findSplitKey();
        scan = isWholeTable() && splitKey.isPresent() && split.isEmpty()
                ? session.dialect().parallelScan(session, query.table(), splitKey.get())
                : Optional.empty();
    }

    private Optional<String> findSplitKey() {
        List<String> key = query.primaryKey();
        return key.stream()
                .filter(name -> key.size() == 1 && incremental.isEmpty() && !options.isSet(TableInput.ORDER_BY))
                .filter(name -> KeySplit.keepsRows(options.get(TableInput.SELECT))
                        && schema().names().contains(name))
                .filter(name -> query.column(name).form() == SourceColumn.Form.WHOLE)
                .findAny();
    }

    private boolean isWholeTable() {
        return options.get(TableInput.SELECT).equals("*")
                && Stream.of(
                                TableInput.WHERE,
                                TableInput.BEFORE_SETUP,
                                TableInput.BEFORE_SELECT,
                                TableInput.AFTER_SELECT)
                        .noneMatch(options::isSet);
    }

    /** Ends a transaction that has only read, where its lock would keep an output in the same database from committing. */
    private void unlockDatabase() throws SQLException {
        if (session.dialect().locksWholeDatabase()) {
            session.commit();
        }
    }

    @Override
    public Schema schema() {
        return query.schema();
    }

    @Override
    public List<Data> tasks() {
        return tasks;
    }

    @Override
    public void split(long taskBytes, Input.Surveyor surveyor) throws IOException {
        if (splitKey.isPresent() && session.dialect().splitsByKey()) {
            Session.run(() -> {
                KeySplit byKey = new KeySplit(
                        session.dialect().quote(splitKey.get()),
                        session.dialect().exportSnapshot(session));
                tasks = byKey.tasks(session, session.table(query.table()), schema().size(), taskBytes);
                split = Optional.of(byKey);
            });
        }
    }

    @Override
    public Data shared() {
        return split.map(KeySplit::toData).orElse(Data.NONE);
    }

    @Override
    public long bytes(Data task) {
        return KeySplit.bytes(task);
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        return Session.call(() -> {
            if (split.isPresent() && !split.get().snapshot().isEmpty()) {
                session.dialect().joinSnapshot(session, split.get().snapshot());
            }
            if (incremental.isPresent() && purpose == Input.Purpose.INCREMENTAL_RUN) {
                incremental.get().awaitWriters();
            }
            session.execute(TableInput.BEFORE_SELECT);

            ReadDialect dialect = session.dialect()
                    .prepareToRead(
                            session,
                            incremental
                                    .filter(IncrementalQuery::userComparesInstants)
                                    .isPresent());
            ExtraColumns extras = new ExtraColumns(session.dialect(), schema().names());
            RowReader reader = new RowReader(query, dialect, extras);
            if (scan.isPresent()) {
                scan.get().read(options.get(TableInput.TABLE), reader, consumer);
                return Data.NONE;
            }
            stream(task, reader, extras, consumer);
            reader.warnOfZeroDates(options);
            if (!options.isSet(TableInput.BEFORE_SELECT) && !options.isSet(TableInput.AFTER_SELECT)) {
                unlockDatabase();
            }
            return incremental.map(IncrementalQuery::diff).orElse(Data.NONE);
        });
    }

    private void stream(Data task, RowReader reader, ExtraColumns extras, PageConsumer consumer)
            throws SQLException, IOException {
        Optional<String> range = split.map(byKey -> byKey.condition(task));
        // The statement is closed with the session, since closing it alone would first fetch all remaining rows.
        PreparedStatement statement = incremental.isPresent()
                ? incremental.get().prepare(reader, extras)
                : session.connection().prepareStatement(extras.addTo(sql(range)));
        statement.setFetchSize(options.get(TableInput.FETCH_ROWS));
        String source = options.find(TableInput.TABLE).orElse("the query")
                + range.map(keys -> " where " + keys).orElse("");
        reader.stream(
                query.execute(statement),
                (result, row) -> incremental.isEmpty() || incremental.get().isNew(result, reader, row),
                new PageFiller(schema(), source, consumer));
    }

    /** Returns the query of a full load, or of one range of its keys. */
    private String sql(Optional<String> range) {
        return query.sql()
                + range.map(keys -> (options.isSet(TableInput.WHERE) ? " AND " : " WHERE ") + keys)
                        .or(() -> options.find(TableInput.ORDER_BY).map(order -> " ORDER BY " + order))
                        .orElse("");
    }

    @Override
    public Data diff(List<Data> reports) {
        return reports.get(0);
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return Session.call(() -> {
            session.execute(TableInput.AFTER_SELECT);
            session.commit();
            return Data.NONE;
        });
    }

    @Override
    public void close() throws IOException {
        try (Closeable others = scan.orElse(null)) {
            Session.run(() -> session.dialect().abort(session.connection()));
        }
    }
}
