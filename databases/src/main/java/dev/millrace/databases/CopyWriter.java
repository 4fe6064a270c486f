package dev.millrace.databases;

import dev.millrace.records.Bytes;
import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import java.io.IOException;
import java.util.List;
import org.postgresql.copy.CopyIn;

/** Sends pages in the text format of PostgreSQL's COPY. */
final class CopyWriter implements PageWriter {
    private final CopyIn copy;
    private final CopyEncoder encoder;

    CopyWriter(CopyIn copy, List<TargetColumn> columns) {
        this.copy = copy;
        encoder = new CopyEncoder(columns);
    }

    @Override
    public Step encode(Page page) throws IOException {
        Bytes out = encoder.encode(page);
        return () -> Session.attempt(() -> {
            copy.writeToCopy(out.data(), 0, out.size());
            return true;
        });
    }

    @Override
    public void finish() throws IOException {
        Session.attempt(copy::endCopy);
    }
}
