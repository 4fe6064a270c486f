package dev.millrace.records.filter;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.Condition.Operand;
import dev.millrace.records.text.Decimals;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.time.TimeParser;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the {@code where} of the row filter. A mistake throws {@link IllegalArgumentException}. */
final class WhereParser {
    private static final Pattern TOKEN = Pattern.compile(
            "\\G\\s*('(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|-?\\d+(?:\\.\\d+)?|[\\p{L}_][\\p{L}\\d_]*|[<>!=]=|<>|\\S)");
    private static final int MAX_DEPTH = 200;
    private static final List<String> TIME_FORMATS =
            List.of("%F %T.%N %z", "%F %T.%N", "%F %z", "%F", "%FT%T.%N%z", "%s.%N");

    private final Schema schema;
    private final Deque<String> tokens;

    private WhereParser(String text, Schema schema) {
        this.schema = schema;
        tokens = TOKEN.matcher(text)
                .results()
                .map(token -> token.group(1))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    static Condition parse(String text, Schema schema) {
        WhereParser parser = new WhereParser(text, schema);
        Condition condition = parser.junction(false, 0);
        if (!parser.tokens.isEmpty()) {
            throw new IllegalArgumentException("write AND or OR before " + parser.next());
        }
        return condition;
    }

    /** Parses terms joined by AND if {@code and} is set, and otherwise such conjunctions joined by OR. */
    private Condition junction(boolean and, int depth) {
        List<Condition> parts = new ArrayList<>();
        do {
            parts.add(and ? term(depth) : junction(true, depth));
        } while (accept(and ? "AND" : "OR"));
        return Condition.join(parts, and);
    }

    private Condition term(int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("this nests more than " + MAX_DEPTH + " deep");
        }
        if (accept("NOT")) {
            return term(depth + 1).negatedIf(true);
        }
        if (accept("(")) {
            Condition inner = junction(false, depth + 1);
            expect(")");
            return inner;
        }
        Operand left = operand();
        if (accept("IS")) {
            boolean not = accept("NOT");
            expect("NULL");
            return Condition.isNull(left).negatedIf(not);
        }
        String operator = next();
        Operand right = operand();
        return Condition.compare(coerce(left, right), operator, coerce(right, left));
    }

    private Operand operand() {
        String token = next();
        if (token.equalsIgnoreCase("TIMESTAMP")
                && !tokens.isEmpty()
                && tokens.getFirst().matches("(?s)['\\d-].*")) {
            return Operand.of(ColumnType.TIMESTAMP, requireNonNull(operand().literal()));
        }
        if (token.matches("(?s)'.*'|\".*\"")) {
            String text = token.substring(1, token.length() - 1).replaceAll("\\\\(['\"\\\\])|'(')", "$1$2");
            return token.startsWith("'") ? Operand.of(ColumnType.STRING, text) : Operand.of(schema, text);
        }
        if (token.matches("(?i)true|false")) {
            return Operand.of(ColumnType.BOOLEAN, Boolean.valueOf(token));
        }
        if (!token.matches("-?\\d.*")) {
            return Operand.of(schema, token);
        }
        BigDecimal number = Decimals.number(token);
        if (token.matches("-?\\d+") && number.toBigInteger().bitLength() < Long.SIZE) {
            return Operand.of(ColumnType.LONG, Long.valueOf(token));
        }
        return Operand.of(ColumnType.DOUBLE, Numbers.fitsDouble(token) ? (Object) Double.valueOf(token) : number);
    }

    /**
     * Converts a literal that is compared with a time into a time. That needs the other operand, because a literal that
     * is compared with a date column is in the zone of that column.
     */
    private Operand coerce(Operand operand, Operand other) {
        boolean isTime = operand.type() == ColumnType.TIMESTAMP || other.type() == ColumnType.TIMESTAMP;
        return isTime && operand.column() < 0
                ? time(operand, other.dateZone(schema).orElse(ZoneOffset.UTC))
                : operand;
    }

    private static Operand time(Operand literal, ZoneId zone) {
        String text = literal.literal() instanceof Double real
                ? BigDecimal.valueOf(real).toPlainString()
                : String.valueOf(literal.literal());
        Instant time = TimeParser.parseAny(text, TIME_FORMATS, zone, LocalDate.EPOCH)
                .orElseThrow(() -> new IllegalArgumentException(
                        text + " is no time; write one such as '2024-01-31 09:00:00 +0900'"));
        return Operand.of(ColumnType.TIMESTAMP, time);
    }

    private String next() {
        if (tokens.isEmpty()) {
            throw new IllegalArgumentException("this ends too soon");
        }
        return tokens.removeFirst();
    }

    private boolean accept(String word) {
        return word.equalsIgnoreCase(tokens.peekFirst()) && tokens.remove(tokens.getFirst());
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw new IllegalArgumentException(word + " is missing");
        }
    }
}
