package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fills rows from JSON objects in one pass, without building a tree. Not thread-safe. */
final class JsonRows {
    /** A tree of the JSON paths from which columns take their values. It does not change once it is built. */
    static final class Projection {
        private final Map<String, Projection> children = new HashMap<>();
        private final List<Integer> columns = new ArrayList<>();

        void add(List<String> path, int column) {
            if (path.isEmpty()) {
                columns.add(column);
            } else {
                children.computeIfAbsent(path.get(0), any -> new Projection())
                        .add(path.subList(1, path.size()), column);
            }
        }
    }

    private final Projection root;
    private final Schema schema;
    private final CellParser[] parsers;
    private final Set<Integer> strict;
    private final Bytes compact = new Bytes(0);
    private final Bytes ascii = new Bytes(0);

    /** The columns whose indexes are in {@code strict} take no string for a number or a boolean. */
    JsonRows(Projection root, List<TextColumn> columns, Set<Integer> strict) {
        this.root = root;
        this.strict = strict;
        schema = TextColumn.schema(columns);
        parsers = TextColumn.parsers(columns);
    }

    /** Fills a row that was begun. */
    void fill(byte[] data, int from, int to, Page page, int row) {
        Json.readWhole(data, from, to, json -> {
            if (json.currentToken() != JsonToken.START_OBJECT) {
                throw BadValue.of(new String(data, from, to - from, UTF_8), "is not a JSON object");
            }
            visit(json, root, page, row);
            return true;
        });
        compact.reset();
    }

    private void visit(JsonParser json, @Nullable Projection node, Page page, int row) throws IOException {
        JsonToken token = json.currentToken();
        if (node == null || token == JsonToken.VALUE_NULL) {
            json.skipChildren();
            return;
        }
        if (node.columns.isEmpty()) {
            descend(json, node, page, row);
            return;
        }
        compact.truncate(0);
        if (token.isStructStart()) {
            Json.copy(json, compact);
        }
        for (int i = 0; i < node.columns.size(); i++) {
            int column = node.columns.get(i);
            try {
                set(json, token, column, page.column(column), row);
            } catch (BadValue e) {
                throw e.in(schema.field(column));
            }
        }
        if (token.isStructStart() && !node.children.isEmpty()) {
            Json.readWhole(compact.toArray(), 0, compact.size(), again -> {
                descend(again, node, page, row);
                return true;
            });
        }
    }

    private void descend(JsonParser json, Projection node, Page page, int row) throws IOException {
        if (json.currentToken() == JsonToken.START_OBJECT) {
            for (String name; (name = json.nextFieldName()) != null; ) {
                json.nextToken();
                visit(json, node.children.get(name), page, row);
            }
        } else if (json.currentToken() == JsonToken.START_ARRAY) {
            for (int i = 0; json.nextToken() != JsonToken.END_ARRAY; i++) {
                visit(json, node.children.get(Integer.toString(i)), page, row);
            }
        }
    }

    private void set(JsonParser json, JsonToken token, int column, Cells cells, int row) throws IOException {
        ColumnType type = cells.type();
        if (token.isStructStart() || type == ColumnType.JSON) {
            if (token.isScalarValue()) {
                compact.truncate(0);
                Json.copy(json, compact);
            }
            if (!type.isText()) {
                throw BadValue.of(compact, "is not a " + type);
            }
            cells.setText(row, compact.data(), 0, compact.size());
        } else if (type == ColumnType.LONG
                && token == JsonToken.VALUE_NUMBER_INT
                && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            cells.setLong(row, json.getLongValue());
        } else if (token == JsonToken.VALUE_STRING
                && type != ColumnType.STRING
                && type != ColumnType.TIMESTAMP
                && strict.contains(column)) {
            throw BadValue.of(json.getText(), "is a string, and typecast is off");
        } else if (token == JsonToken.VALUE_STRING && json instanceof LargeValueParser large) {
            large.readString((text, from, to) -> parsers[column].parse(text, from, to, cells, row));
        } else if (token.isNumeric() && copyAscii(json)) {
            parsers[column].parseLiteral(ascii.data(), 0, ascii.size(), cells, row);
        } else if (copyAscii(json)) {
            parsers[column].parse(ascii.data(), 0, ascii.size(), cells, row);
        } else {
            parsers[column].parse(json.getText(), cells, row);
        }
    }

    /** Copies the token's text to {@code ascii}, and returns whether it is ASCII. That spares most values a String. */
    private boolean copyAscii(JsonParser json) throws IOException {
        char[] text = json.getTextCharacters();
        int from = json.getTextOffset();
        int length = json.getTextLength();
        ascii.truncate(0);
        ascii.extend(length);
        byte[] bytes = ascii.data();
        int all = 0;
        for (int i = 0; i < length; i++) {
            all |= text[from + i];
            bytes[i] = (byte) text[from + i];
        }
        return all <= Byte.MAX_VALUE;
    }
}
