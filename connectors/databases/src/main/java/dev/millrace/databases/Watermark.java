package dev.millrace.databases;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The high-water mark of an incremental input: the last values of its incremental columns. Unless those columns are unique,
 * rows that arrive later may tie with the mark. So the next query includes the mark itself, and the rows that were
 * already loaded with it are recognized by their digests and left out.
 */
final class Watermark {
    static final Setting<String> LAST_RECORD =
            Setting.list("last_record", "The values after which to go on. The diff file sets them.");
    static final Setting<String> LAST_ROWS =
            Setting.mapping("last_rows", "Written by `-c`: digests of the loaded rows that have those values.");

    private static final int VERSION = 1;
    private static final int MAX_TIES = 2_000_000;

    /** Digests are stored in lines, since the time to read one YAML value grows with the square of its length. */
    private static final String DIGESTS = "digests";

    private static final Base64.Encoder LINES = Base64.getMimeEncoder(4096, new byte[] {'\n'});

    private final List<String> start;
    private final boolean tracksTies;
    private final boolean knowsTies;
    /** How often each digest is still to be left out. */
    private final Map<Long, Integer> loaded = new HashMap<>();

    private List<Object> last = List.of();
    private List<Object> lastKeys = List.of();
    /** The rows that have the last values. The first is kept whole, so that a row without a tie costs no digest. */
    private List<@Nullable Object> firstTie = List.of();

    private final Bytes moreTies = new Bytes(0);

    Watermark(Settings input, boolean tracksTies) {
        this.tracksTies = tracksTies;
        start = input.texts(LAST_RECORD);
        Data stored = Data.of(input.section(LAST_ROWS).node().plain());
        if (input.isSet(LAST_ROWS) && stored.number("version") != VERSION) {
            throw input.invalid(LAST_ROWS, "was written by a later release; use that release");
        }
        knowsTies = tracksTies
                && stored.has(DIGESTS)
                && input.section(LAST_ROWS).texts(LAST_RECORD).equals(start);
        if (knowsTies) {
            String text = String.join("", input.section(LAST_ROWS).texts(Setting.list(DIGESTS, "")));
            for (ByteBuffer digests = ByteBuffer.wrap(Base64.getDecoder().decode(text)); digests.hasRemaining(); ) {
                loaded.merge(digests.getLong(), 1, Integer::sum);
            }
        }
    }

    /** Returns the values at which this run begins. There are none on a first run. */
    List<String> start() {
        return start;
    }

    /** Whether rows may share their values, so that {@link #advance} needs their keys and identities. */
    boolean tracksTies() {
        return tracksTies;
    }

    /** Whether the query must give the rows with the start's own values too. */
    boolean includesStart() {
        return knowsTies;
    }

    /**
     * Moves to the next row, and says whether it is new.
     *
     * @param keys equal for rows whose values the server holds equal
     * @param identity what tells it from other rows, and from its own earlier versions
     */
    boolean advance(List<Object> values, List<Object> keys, List<@Nullable Object> identity) throws IOException {
        if (tracksTies && keys.equals(lastKeys)) {
            if (moreTies.size() >= MAX_TIES * Long.BYTES) {
                throw new BadDataException("more than " + MAX_TIES
                        + " rows share one value of incremental_columns; add a unique column to them");
            }
            moreTies.write(digest(identity));
        } else {
            firstTie = identity;
            moreTies.truncate(0);
        }
        last = values;
        lastKeys = keys;
        if (loaded.isEmpty()) {
            return true;
        }
        Long key = ByteBuffer.wrap(digest(identity)).getLong();
        boolean known = loaded.containsKey(key);
        loaded.computeIfPresent(key, (digest, left) -> left == 1 ? null : left - 1);
        return !known;
    }

    private static byte[] digest(List<@Nullable Object> identity) {
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(UUID.nameUUIDFromBytes(Json.text(identity).getBytes(UTF_8))
                        .getLeastSignificantBits())
                .array();
    }

    /** Returns the input's part of the diff. With no rows it is empty, so the earlier mark stays. */
    Data diff() {
        if (last.isEmpty()) {
            return Data.NONE;
        }
        List<Object> record = last.stream().map(SourceColumn::stored).toList();
        Data diff = Data.NONE.with(LAST_RECORD.key(), record);
        if (!tracksTies) {
            return diff;
        }
        moreTies.write(digest(firstTie));
        List<String> digests = LINES.encodeToString(moreTies.toArray()).lines().toList();
        return diff.with(
                LAST_ROWS.key(), Data.NONE.with("version", VERSION).plus(diff).with(DIGESTS, digests));
    }
}
