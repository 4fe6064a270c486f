package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;

/** Sends each page as one batch of a prepared INSERT. A batch that is refused is repeated row by row, to find the row. */
final class BatchWriter implements RowWriter {
    private final Session session;
    private final Target target;
    private final Receiver into;
    private final PreparedStatement insert;

    BatchWriter(Session session, Target target, Receiver into) throws SQLException {
        this.session = session;
        this.target = target;
        this.into = into;
        insert = session.connection()
                .prepareStatement("INSERT INTO " + session.table(into.name()) + " (" + session.list(into.names())
                        + ") VALUES ("
                        + String.join(", ", Collections.nCopies(into.names().size(), "?")) + ")");
    }

    @Override
    public PageWriter.Step encode(Page page, long[] lines) {
        return () -> Session.attempt(() -> {
            session.execute("SAVEPOINT millrace_page");
            try (ParameterEncoder encoder = new ParameterEncoder(insert.getConnection(), into.columns(), page)) {
                for (int row = 0; row < page.size(); row++) {
                    encoder.bind(insert, row);
                    insert.addBatch();
                }
                try {
                    return insert.executeBatch();
                } catch (SQLException e) {
                    if (!Refusals.isAboutARow(e)) {
                        throw e;
                    }
                    throw locate(e, encoder, page.source(), lines);
                }
            }
        });
    }

    private BadDataException locate(SQLException failure, ParameterEncoder encoder, String source, long[] lines)
            throws SQLException, IOException {
        if (session.dialect().canRollBack(session, into.name())) {
            session.execute("ROLLBACK TO SAVEPOINT millrace_page");
            for (int row = 0; row < lines.length; row++) {
                encoder.bind(insert, row);
                try {
                    insert.executeUpdate();
                } catch (SQLException e) {
                    if (!Refusals.isAboutARow(e)) {
                        throw e;
                    }
                    return Refusals.at(source + ":" + lines[row], e, target);
                }
            }
        }
        return Refusals.at(source, failure, target);
    }

    @Override
    public void finish() throws IOException {
        Session.attempt(() -> {
            insert.close();
            return true;
        });
    }
}
