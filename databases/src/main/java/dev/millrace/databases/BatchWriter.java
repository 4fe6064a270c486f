package dev.millrace.databases;

import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import java.sql.PreparedStatement;
import java.util.List;

/** Sends each page as one batch of a prepared INSERT. */
record BatchWriter(PreparedStatement insert, List<TargetColumn> columns) implements PageWriter {
    @Override
    public Step encode(Page page) {
        return () -> Session.attempt(() -> {
            try (ParameterEncoder encoder = new ParameterEncoder(insert.getConnection(), columns, page)) {
                for (int row = 0; row < page.size(); row++) {
                    encoder.bind(insert, row);
                    insert.addBatch();
                }
                return insert.executeBatch();
            }
        });
    }
}
