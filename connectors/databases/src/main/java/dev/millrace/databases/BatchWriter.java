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
    /** Prepares the values of a page. */
    interface Encoder {
        Parameters encode(Page page) throws SQLException;
    }

    private final Destination into;
    private final Encoder encoder;
    private final Session session;
    private final PreparedStatement insert;

    BatchWriter(Destination into, Encoder encoder) throws SQLException {
        this.encoder = encoder;
        this.into = into;
        session = into.session();
        String parameters = String.join(", ", Collections.nCopies(into.names().size(), "?"));
        insert = session.connection().prepareStatement("INSERT INTO " + into.sql() + " VALUES (" + parameters + ")");
    }

    @Override
    public PageWriter.Step encode(Page page, long[] lines) {
        return () -> Session.run(() -> {
            Savepoint start = Savepoint.set(session, "millrace_page");
            try (Parameters values = encoder.encode(page)) {
                for (int row = 0; row < page.size(); row++) {
                    values.bind(insert, row);
                    insert.addBatch();
                }
                try {
                    insert.executeBatch();
                } catch (SQLException e) {
                    RowErrors.rethrowOthers(e);
                    throw locate(e, start, values, page.source(), lines);
                }
            }
            start.release();
        });
    }

    private BadDataException locate(
            SQLException failure, Savepoint start, Parameters values, String source, long[] lines)
            throws SQLException, IOException {
        if (start.rollBack() && session.dialect().canRollBack(session, into.name())) {
            insert.clearBatch();
            for (int row = 0; row < lines.length; row++) {
                values.bind(insert, row);
                try {
                    insert.executeUpdate();
                } catch (SQLException e) {
                    RowErrors.rethrowOthers(e);
                    return RowErrors.at(source + ":" + lines[row], e, into.target());
                }
            }
        }
        return RowErrors.at(source, failure, into.target());
    }

    @Override
    public void finish() throws IOException {
        Session.run(insert::close);
    }
}
