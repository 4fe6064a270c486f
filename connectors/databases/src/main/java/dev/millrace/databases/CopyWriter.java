package dev.millrace.databases;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Sends pages in the text format of PostgreSQL's COPY. The server names a refused row late, and by its line in the COPY,
 * so the writer remembers where each row came from until that COPY has ended.
 */
final class CopyWriter implements RowWriter {
    /** Bounds the memory that is needed to remember where rows came from. */
    private static final int ROWS_PER_COPY = 500_000;

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Sent(String source, long[] lines) {}

    private final Destination into;
    private final CopyEncoder encoder;
    private final List<Sent> sent = new ArrayList<>();
    private @Nullable CopyIn copy;
    private long rows;

    CopyWriter(Destination into) {
        this.into = into;
        encoder = new CopyEncoder(into.columns());
    }

    @Override
    public PageWriter.Step encode(Page page, long[] lines) throws IOException {
        Bytes out = encoder.encode(page);
        Sent origins = new Sent(page.source(), lines);
        return () -> write(out, origins);
    }

    private void write(Bytes out, Sent origins) throws IOException {
        sent.add(origins);
        try {
            if (copy == null) {
                PGConnection connection = into.session().connection().unwrap(PGConnection.class);
                copy = connection.getCopyAPI().copyIn("COPY " + into.sql() + " FROM STDIN");
            }
            copy.writeToCopy(out.data(), 0, out.size());
        } catch (SQLException e) {
            throw locate(e);
        }
        rows += origins.lines().length;
        if (rows >= ROWS_PER_COPY) {
            finish();
        }
    }

    @Override
    public void finish() throws IOException {
        try {
            if (copy != null) {
                copy.endCopy();
            }
        } catch (SQLException e) {
            throw locate(e);
        }
        copy = null;
        sent.clear();
        rows = 0;
    }

    private IOException locate(SQLException failure) {
        if (!RowErrors.isRowError(failure)) {
            return SqlErrors.failure(failure);
        }
        // The last line of the context reads "COPY table, line 7, column ...", in the server's language.
        String message = String.valueOf(failure.getMessage());
        Matcher context = Pattern.compile("(?m)^(?=.*COPY).*?" + Pattern.quote(into.name()) + "(\\D{1,12}(\\d{1,9}))")
                .matcher(message);
        if (context.find()) {
            int row = Integer.parseInt(context.group(2)) - 1;
            String reason = message.substring(0, context.start(1)) + message.substring(context.end(1));
            for (Sent page : sent) {
                if (row >= 0 && row < page.lines().length) {
                    return RowErrors.at(
                            page.source() + ":" + page.lines()[row], new SQLException(reason), into.target());
                }
                row -= page.lines().length;
            }
        }
        // A foreign key is checked when the COPY ends, and then the server names the key but no line.
        return RowErrors.at(
                sent.stream().map(Sent::source).distinct().collect(Collectors.joining(", ")), failure, into.target());
    }
}
